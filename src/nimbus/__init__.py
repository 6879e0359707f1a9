"""Nimbus Orchestrator: a personal assistant that never loses a turn."""

__version__ = "0.1.0"
