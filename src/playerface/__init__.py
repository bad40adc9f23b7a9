"""Put a player into a game from one photo."""
