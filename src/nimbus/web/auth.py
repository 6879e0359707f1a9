"""Who a request is from."""

import hmac
import secrets
import socket
from collections import deque
from ipaddress import ip_address
from urllib.parse import urlsplit

from starlette.requests import Request

from nimbus.core.errors import Forbidden, Refused, TooMany
from nimbus.core.people import OWNER, Actor, Role
from nimbus.engine.parts import Parts
from nimbus.store import people

COOKIE = "nimbus"
TICKET_SECONDS = 900
MAX_FAILURES, FAILURE_SECONDS = 20, 60  # from one address
MAX_ADDRESSES = 10_000


class Unauthorized(Refused):
    code = "unauthorized"


class Keys:
    def __init__(self, parts: Parts, token: str) -> None:
        self._parts, self._owner = parts, people.token_hash(token)
        self._tickets: dict[str, tuple[int, float]] = {}
        self._failures: dict[str, deque[float]] = {}

    def ticket(self, person: int = OWNER.person) -> str:
        """Signs in once, soon. So a link in a log or a browser's history is worth nothing later."""
        now, ticket = self._parts.clock.monotonic(), secrets.token_urlsafe(18)
        self._tickets = {old: held for old, held in list(self._tickets.items())[-100:] if held[1] > now}
        self._tickets[ticket] = (person, now + TICKET_SECONDS)
        return ticket

    def sign_in(self, request: Request, token: str) -> tuple[Actor, str]:
        """For a token or a ticket: who it is, and their cookie."""
        person, until = self._tickets.pop(token, (0, 0))
        fresh = until > self._parts.clock.monotonic()
        actor = (
            _admitted(people.actor(self._parts.db.read, person)) if fresh else self._by_token(request, token)
        )
        return actor, self._cookie(actor.person)

    def actor(self, request: Request) -> Actor:
        scheme, _, token = request.headers.get("authorization", "").partition(" ")
        if scheme.lower() == "bearer":
            return self._by_token(request, token.strip())
        cookie = request.cookies.get(COOKIE, "")
        person = cookie.partition(".")[0][:18]
        if not (
            person.isdecimal()
            and hmac.compare_digest(cookie.encode(errors="replace"), self._cookie(int(person)).encode())
        ):
            raise Unauthorized("Send the access token as Authorization: Bearer TOKEN, or sign in.")
        if request.method not in ("GET", "HEAD"):
            check_origin(request, required=True)
        return _admitted(people.actor(self._parts.db.read, int(person)))

    def check_host(self, request: Request) -> None:
        """A name that is not ours is a page elsewhere, reaching this machine through its own DNS."""
        try:
            name = (urlsplit(f"//{request.headers.get('host', '')}").hostname or "").rstrip(".")
        except ValueError:
            name = ""
        if name in ("127.0.0.1", "localhost") or _is_address(name):
            return
        machine = socket.gethostname().lower().removesuffix(".local")
        allowed = self._parts.config.settings.server.allowed_hosts
        if name not in (machine, f"{machine}.local", *(host.lower().partition(":")[0] for host in allowed)):
            raise Forbidden("This host name is not allowed. Add it to server.allowed_hosts.")

    def _by_token(self, request: Request, token: str) -> Actor:
        address, now = request.client.host if request.client else "", self._parts.clock.monotonic()
        failures = self._failures.get(address)
        if failures and len(failures) == MAX_FAILURES and now - failures[0] < FAILURE_SECONDS:
            raise TooMany("Too many wrong tokens have come from this address. Wait a minute.")
        read, is_owner = self._parts.db.read, hmac.compare_digest(people.token_hash(token), self._owner)
        if actor := people.actor(read, OWNER.person) if is_owner else people.by_token(read, token):
            return _admitted(actor)
        if len(self._failures) >= MAX_ADDRESSES:
            del self._failures[next(iter(self._failures))]
        self._failures.setdefault(address, deque(maxlen=MAX_FAILURES)).append(now)
        raise Unauthorized(
            "That token is not valid, or the link has been used. `nimbus link` makes a new one."
        )

    def _cookie(self, person: int) -> str:
        """Signed with the tokens, so that changing one ends its sessions."""
        key = self._owner + people.token_hash_of(self._parts.db.read, person)
        return f"{person}.{hmac.new(key.encode(), str(person).encode(), 'sha256').hexdigest()}"


def check_origin(request: Request, *, required: bool) -> None:
    origin = request.headers.get("origin")
    if (origin or required) and (origin or "").partition("://")[2] != request.headers.get("host"):
        raise Forbidden(
            "This request came from another site. A proxy must pass the Host header on unchanged."
        )


def _admitted(actor: Actor | None) -> Actor:
    if actor is None or actor.role is Role.UNKNOWN:
        raise Unauthorized("This person no longer has access.")
    return actor


def _is_address(name: str) -> bool:
    try:
        return bool(ip_address(name))
    except ValueError:
        return False
