"""Photos or a rig become a prepared store."""
