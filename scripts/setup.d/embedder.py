"""Fetches the default embedding model, so that no test needs the network."""

from nimbus.memory.embedder import DEFAULT_MODEL, MODELS
from nimbus.providers.downloads import fetch

model = MODELS[DEFAULT_MODEL]
for name in (model.weights, "tokenizer.json"):
    fetch(model.repo, name, revision=model.revision)
