"""What waits for a yes or no."""

from pydantic import Field

from nimbus.core.transcript import Json
from nimbus.store import approvals
from nimbus.web.routes import Body, Call, Id, Limit, route


class Verdict(Body):
    approve: bool
    always: bool = False
    reason: str = Field("", max_length=1000)


@route("GET", "/api/approvals")
async def listed(call: Call, limit: Limit = 100, before: Id | None = None) -> Json:
    """Those that are this person's to answer, oldest first."""
    return {"approvals": [a.public() for a in approvals.pending(call.db.read, call.person, limit, before)]}


@route("POST", "/api/approvals/{id}")
async def decide(call: Call, id: Id, body: Verdict) -> Json:
    """Approve once, approve this tool always, or refuse with a reason."""
    return (
        await call.assistant.approvals.decide(call.actor, id, body.approve, body.always, body.reason)
    ).public()
