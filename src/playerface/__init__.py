"""Put a player into a game from one photo."""

__version__ = "0.1.0"
