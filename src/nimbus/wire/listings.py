"""A page of a provider's model list."""

from typing import Any

from nimbus.core.catalog import Model, describe
from nimbus.core.text import whole
from nimbus.wire.documents import count

_CAPABILITIES = {
    "image_input": "vision",
    "structured_outputs": "structured_output",
    "thinking": "reasoning",
    "completion_chat": "chat",
    "function_calling": "tools",
    "vision": "vision",
    "reasoning": "reasoning",
}
_WINDOWS = (
    ("max_input_tokens",),
    ("max_context_length",),
    ("context_length",),
    ("max_model_len",),
    ("meta", "n_ctx"),
)


def read_page(provider: str, document: Any, prefix: str = "") -> tuple[list[Model], str]:
    """The models, and the id after which the next page starts. Raises ValueError for anything else."""
    if not isinstance(document, dict) or not isinstance(document.get("data"), list):
        raise ValueError("it is not a list of models")
    rows = [row for row in document["data"] if isinstance(row, dict) and isinstance(row.get("id"), str)]
    models = [
        describe(provider, prefix + whole(row["id"]), _stated(row.get("capabilities")), _window(row))
        for row in rows
        if row.get("lifecycle") != "retired"
    ]
    return models, rows[-1]["id"] if rows and document.get("has_more") else ""


def _stated(given: Any) -> dict[str, bool]:
    if not isinstance(given, dict):
        return {}
    flags = {ours: given[theirs] for theirs, ours in _CAPABILITIES.items() if given.get(theirs) is not None}
    return {
        name: bool(flag.get("supported") if isinstance(flag, dict) else flag) for name, flag in flags.items()
    }


def _window(row: Any) -> int | None:
    return next((tokens for path in _WINDOWS if (tokens := count(row, *path)) >= 1024), None)
