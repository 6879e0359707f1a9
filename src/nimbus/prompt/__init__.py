"""Turns what is known into the text that the model reads."""
