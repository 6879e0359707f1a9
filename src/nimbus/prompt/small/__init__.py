"""The prompt for a small model."""
