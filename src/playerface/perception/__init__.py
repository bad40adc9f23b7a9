"""Reading faces from photos: detection, alignment, recognisers and the parser."""
