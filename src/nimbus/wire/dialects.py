"""The way into the wires: render a request, read its answer, and adapt to a refusal."""

from collections.abc import Mapping

from nimbus.core.failures import Failure
from nimbus.core.hosts import Dialect, Host
from nimbus.wire.exchange import Quirk, Reader, Rendered, Request

ANTHROPIC_VERSION = "2023-06-01"


def auth_headers(host: Host) -> dict[str, str]:
    """What every request to this host carries, on any route."""
    if host.dialect is Dialect.ANTHROPIC:
        return {"anthropic-version": ANTHROPIC_VERSION} | ({"x-api-key": host.key} if host.key else {})
    return {"authorization": f"Bearer {host.key}"} if host.key else {}


def render(request: Request) -> Rendered:
    raise NotImplementedError


def reader(request: Request, status: int, headers: Mapping[str, str]) -> Reader:
    raise NotImplementedError


def adapt(request: Request, failure: Failure) -> Quirk | None:
    raise NotImplementedError
