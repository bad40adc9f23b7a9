"""LightningModules and the run around them."""
