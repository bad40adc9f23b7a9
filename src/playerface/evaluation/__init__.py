"""Metrics, each with its trivial baseline."""
