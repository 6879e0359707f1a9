"""Chooses a host and talks to it."""
