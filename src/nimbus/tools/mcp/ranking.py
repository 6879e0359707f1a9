"""Ranks tools by the words of a query."""

import math
import re
from collections.abc import Sequence

from nimbus.core.transcript import ToolSpec

_NAME, _DESCRIPTION, _ARGUMENT = 3, 1, 0.5  # what a word counts for in each place


def rank(query: str, tools: Sequence[ToolSpec]) -> list[ToolSpec]:
    """The tools that share a word with the query, best first. A rare word counts for more."""
    weights = [_weights(tool) for tool in tools]
    scores = [math.inf if query.strip() in (t.name, t.name.partition(".")[2]) else 0.0 for t in tools]
    for word in _words(query):
        having = [index for index, weight in enumerate(weights) if word in weight]
        for index in having:
            scores[index] += weights[index][word] * math.log(1 + len(tools) / len(having))
    order = sorted(range(len(tools)), key=lambda index: (-scores[index], len(tools[index].name)))
    return [tools[index] for index in order if scores[index]]


def _weights(tool: ToolSpec) -> dict[str, float]:
    return (
        dict.fromkeys(_words(" ".join(tool.parameters.get("properties", ()))), _ARGUMENT)
        | dict.fromkeys(_words(tool.description), _DESCRIPTION)
        | dict.fromkeys(_words(tool.name), _NAME)
    )


def _words(text: str) -> set[str]:
    """Stems, from camelCase and snake_case too. In unspaced scripts each character is a word."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?=[\u3040-\u9fff])|(?<=[\u3040-\u9fff])", " ", text)
    words = re.findall(r"[^\W_]+", spaced.casefold())
    return {re.sub(r"(?<=\w{3})(ies|ing|ed|es|e|y|(?<!s)s)$", "", word) for word in words}
