"""The default character: MakeHuman's CC0 head, finished and painted here. Lengths are in millimetres."""
