"""Prepared stores become batches. Nothing here runs a network."""
