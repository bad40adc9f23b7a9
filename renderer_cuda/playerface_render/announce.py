"""Telling the user which back end runs, without repeating it at every step."""

import logging
from functools import cache


@cache
def announce(message: str, level: int = logging.INFO) -> None:
    """Log `message` the first time that this process sees it."""
    logging.getLogger("playerface_render").log(level, message)
