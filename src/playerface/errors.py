"""Faults that a user can mend. The command line prints them as one line."""


class PlayerfaceError(Exception):
    """The message names the file or key at fault and, where there is one, the remedy."""


class PhotoError(PlayerfaceError):
    """One photo cannot be used; a batch goes on without it."""
