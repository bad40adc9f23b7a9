"""The playerface command."""
