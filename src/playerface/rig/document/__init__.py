"""A studio's glTF file. Its JSON is kept as it came, so that what playerface does not know passes through."""
