"""Signing in to the web app."""

from starlette.responses import Response

from nimbus.core.people import OWNER, Actor, Role
from nimbus.core.transcript import Json
from nimbus.store import state
from nimbus.web import answers
from nimbus.web.auth import COOKIE, check_origin
from nimbus.web.routes import Body, Call, route

COOKIE_SECONDS = 365 * 86_400
WELCOMED = "welcomed"


class SignIn(Body):
    token: str


@route("POST", "/api/session", Role.UNKNOWN)
async def sign_in(call: Call, body: SignIn) -> Response:
    """Exchange a token, or the ticket of a sign-in link, for the web app's cookie."""
    check_origin(call.request, required=False)
    actor, cookie = call.keys.sign_in(call.request, body.token.strip())
    answer, secure = (
        answers.json(_described(call, actor)),
        call.request.headers.get("origin", "").startswith("https:"),
    )
    answer.set_cookie(COOKIE, cookie, COOKIE_SECONDS, secure=secure, httponly=True, samesite="strict")
    return answer


@route("GET", "/api/session")
async def who(call: Call) -> Json:
    """Who is signed in."""
    return _described(call, call.actor)


@route("DELETE", "/api/session")
async def sign_out(call: Call) -> Response:
    """Remove the cookie."""
    (answer := answers.json({"ok": True})).delete_cookie(COOKIE)
    return answer


@route("POST", "/api/session/link")
async def link(call: Call) -> Json:
    """Make a sign-in link, which works once within 15 minutes."""
    return {"link": f"{call.request.base_url}#token={call.keys.ticket(call.person)}"}


@route("POST", "/api/session/welcomed", Role.ADMIN)
async def welcomed(call: Call) -> None:
    """Record that the first-run wizard was finished or skipped, so that it is not offered again."""
    await call.db.write(lambda tx: state.put(tx, OWNER.person, WELCOMED, True))


def _described(call: Call, actor: Actor) -> Json:
    name, ready = call.parts.config.settings.assistant.name, bool(call.parts.router.hosts())
    return {
        "id": actor.person,
        "name": actor.name,
        "role": actor.role,
        "assistant": name,
        "ready": ready,
        "welcomed": state.get(call.db.read, OWNER.person, WELCOMED, False),
    }
