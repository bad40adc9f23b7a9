class DataError(Exception):
    """A data set or store that cannot be used; the message names the file and the cause."""
