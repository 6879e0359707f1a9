"""The entries of a journal. A run's transcript, its outcome and its trace are all read from them.

They are stored under their class names, so a name or a field may be added but never changed.
"""

from dataclasses import dataclass

from nimbus.core.failures import Cause
from nimbus.core.transcript import Prompt, Result, Round, Usage


@dataclass(frozen=True, slots=True)
class Prompted:
    """The prompt from here on, and the host that it was fitted to."""

    prompt: Prompt
    host: str  # provider/model, as the router names it
    fallback: bool = False


@dataclass(frozen=True, slots=True)
class Answered:
    round: Round
    seconds: float = 0
    dollars: float | None = None


@dataclass(frozen=True, slots=True)
class Stumbled:
    """A request that failed."""

    provider: str
    model: str
    cause: Cause
    message: str
    partial: str = ""
    seconds: float = 0
    usage: Usage | None = None
    dollars: float | None = None
    note: str = ""  # what Nimbus told the model at the end of that request


@dataclass(frozen=True, slots=True)
class GaveUp:
    provider: str
    model: str
    cause: Cause
    message: str


@dataclass(frozen=True, slots=True)
class Started:
    """A call that may change something is about to run."""

    call_id: str


@dataclass(frozen=True, slots=True)
class Returned:
    result: Result
    seconds: float = 0


@dataclass(frozen=True, slots=True)
class Folded:
    """Old results were collapsed to fit in this many bytes."""

    room: int


@dataclass(frozen=True, slots=True)
class Noticed:
    """Told to the person."""

    text: str


@dataclass(frozen=True, slots=True)
class Remarked:
    """For the trace alone."""

    text: str


Step = Prompted | Answered | Stumbled | GaveUp | Started | Returned | Folded | Noticed | Remarked
