"""How many bytes each part of a request may take on a given model."""

from nimbus.core.hosts import Host
from nimbus.core.text import size
from nimbus.core.transcript import Prompt, Transcript

COMPACT_UP_TO = 16_384  # tokens of context
RESULT_BYTES, RESULTS_BYTES = 8192, 65_536
BYTES_A_TOKEN = 4  # generous, so that an estimate errs low
CROWDED = 0.8


def is_compact(host: Host) -> bool:
    return host.context_tokens <= COMPACT_UP_TO


def limit_for(host: Host, ceiling: int) -> int:
    """For the system prompt: about a third of the window. The rest is for input, tools, results and answer."""
    return min(ceiling, host.context_tokens)


def result_limits(host: Host) -> tuple[int, int]:
    """For one result, and for all that a request shows."""
    total = min(RESULTS_BYTES, host.context_tokens * 3 // 4)
    return min(RESULT_BYTES, total // 3), total


def crowded(prompt: Prompt, limit: int) -> bool:
    """Whether to fold now, before anything has to drop out of the window."""
    return size(prompt.system) > limit * CROWDED or any(block.dropped_bytes for block in prompt.blocks)


def estimate_tokens(transcript: Transcript) -> int:
    """Of the text alone, since a server may leave tool definitions out of the prompt."""
    results = sum(len(result.text) for round_ in transcript.rounds for result in round_.results)
    return (len(transcript.prompt.system) + len(transcript.prompt.input) + results) // BYTES_A_TOKEN
