"""Why a request to a model failed."""

from dataclasses import dataclass
from enum import StrEnum

from nimbus.core.transcript import Usage


class Cause(StrEnum):
    AUTH = "auth"
    QUOTA = "quota"
    RATE_LIMIT = "rate_limit"
    OVERLOADED = "overloaded"
    SERVER = "server"
    NETWORK = "network"
    TIMEOUT = "timeout"
    CONTEXT_OVERFLOW = "context_overflow"
    MODEL_NOT_FOUND = "model_not_found"
    BAD_REQUEST = "bad_request"
    REFUSAL = "refusal"
    CONTRACT = "contract"


PASSING = frozenset({Cause.NETWORK, Cause.TIMEOUT, Cause.SERVER, Cause.OVERLOADED, Cause.RATE_LIMIT})
"""Causes that may be gone a moment later, so the same host is worth a second try."""


@dataclass(eq=False)
class Failure(Exception):
    cause: Cause
    message: str
    code: str = ""  # the provider's own, such as tool_use_failed
    retry_after: float | None = None
    usage: Usage | None = None  # what the failed request was billed, where the host said
    partial: str = ""  # what the model had written before it failed
    rejected: str = ""  # an answer of the model's that the host refused to pass on

    @property
    def is_bad_answer(self) -> bool:
        """Whether the host refused what the model wrote, and not the request."""
        return self.code in ("tool_use_failed", "json_validate_failed", "output_parse_failed")

    def __str__(self) -> str:
        return self.message
