"""Reaches the home's assistant: the running server, or else one inside this process."""

import gc
import json
import os
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from urllib.parse import quote

import httpx2

from nimbus.cli.local_model import settings_of
from nimbus.core.errors import Conflict, Refused, Unavailable
from nimbus.core.transcript import Json
from nimbus.store.home import Home

WAIT_SECONDS = 30  # for a process that holds the home but does not answer yet


class Gone(Unavailable):
    """The connection broke. What was accepted is stored."""


class Client:
    def __init__(self, url: str, token: str, *, is_own: bool) -> None:
        self.is_own = is_own  # no server runs, so nothing happens after this command
        headers = {"authorization": f"Bearer {token}"}
        # It is always plain HTTP to this machine, and loading the certificates would take 20 ms.
        self._http = httpx2.Client(base_url=url, headers=headers, timeout=None, trust_env=False, verify=False)

    def close(self) -> None:
        self._http.close()

    def send(
        self, method: str, path: str, body: Json | bytes | None = None, **params: Any
    ) -> httpx2.Response:
        with self._open(method, path, body, params) as answer:
            answer.read()
            return answer

    def get(self, path: str, **params: Any) -> Any:
        return self.send("GET", path, **params).json()

    def post(self, path: str, body: Json | bytes | None = None, **params: Any) -> Any:
        return self.send("POST", path, body, **params).json()

    def events(self, method: str, path: str, body: Json | None = None) -> Iterator[Json]:
        with self._open(method, path, body, {}) as answer:
            unread = b""
            for chunk in answer.iter_bytes():
                *lines, unread = (unread + chunk).split(b"\n")
                yield from (json.loads(line[5:]) for line in lines if line.startswith(b"data:"))

    @contextmanager
    def _open(
        self, method: str, path: str, body: Json | bytes | None, params: Json
    ) -> Iterator[httpx2.Response]:
        content = (
            json.dumps(body, ensure_ascii=False).encode(errors="replace") if isinstance(body, dict) else body
        )
        given = {name: value for name, value in params.items() if value is not None}
        try:
            with self._http.stream(method, path, content=content, params=given) as answer:
                if not answer.is_success:
                    raise Refused(json.loads(answer.read())["error"]["message"])
                yield answer
        except httpx2.TransportError:
            raise Gone("The connection to Nimbus was lost. What it had accepted is stored.") from None


def segment(text: str) -> str:
    return quote(text, safe="")


@contextmanager
def connect(*, local: bool = False, attended: bool = False) -> Iterator[Client]:
    home, deadline = Home(os.environ), time.monotonic() + WAIT_SECONDS
    with ExitStack() as stack:
        while not (client := _reach(home, stack, local, attended)):
            if time.monotonic() > deadline:
                raise Unavailable(f"Another Nimbus holds {home.path} and does not answer.")
            time.sleep(0.05)
        gc.enable()
        stack.callback(client.close)
        yield client


def _reach(home: Home, stack: ExitStack, local: bool, attended: bool) -> Client | None:
    try:
        stack.enter_context(home.locked())
    except Conflict:
        if not (address := home.server()):
            return None
        client = Client(*address, is_own=False)
        try:
            return client if client.get("/api/health") else None
        except Gone:
            client.close()
            return None
    config = settings_of(home, local=local)
    from nimbus.app.embedded import embedded

    stack.enter_context(embedded(home, config, attended=attended))
    return Client(*own, is_own=True) if (own := home.server()) else None
