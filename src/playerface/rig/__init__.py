"""A character: bones, sliders, expressions, appearance, and how it is drawn."""
