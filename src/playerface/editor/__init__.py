"""The character editor: its state, which needs no browser, and the page that shows it."""
