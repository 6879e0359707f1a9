"""Takes a message to its answer."""
