"""The `orch_turn` object: how it is described to a model, and how a model's text is read."""
