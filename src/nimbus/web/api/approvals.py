"""What waits for a yes or no."""

from pydantic import Field

from nimbus.core.transcript import Json
from nimbus.store import approvals, chats, people, routines
from nimbus.store.approvals import Approval
from nimbus.store.db import Reader
from nimbus.web.routes import Body, Call, Id, Limit, route


class Verdict(Body):
    approve: bool
    always: bool = False
    reason: str = Field("", max_length=1000)


@route("GET", "/api/approvals")
async def listed(call: Call, limit: Limit = 100, before: Id | None = None) -> Json:
    """Those that are this person's to answer, oldest first."""
    read = call.db.read
    waiting = approvals.pending(read, call.person, limit, before)
    return {"approvals": [a.public() | _asker(read, a, call.person) for a in waiting]}


@route("POST", "/api/approvals/{id}")
async def decide(call: Call, id: Id, body: Verdict) -> Json:
    """Approve once, approve always what its `always` names, or refuse with a reason."""
    return (
        await call.assistant.approvals.decide(call.actor, id, body.approve, body.always, body.reason)
    ).public()


def _asker(db: Reader, approval: Approval, viewer: int) -> Json:
    """Who asks, in words, and whether the viewer can open that chat."""
    chat = chats.get(db, approval.person, approval.chat)
    own_chat = approval.person == viewer and bool(chat.updated)
    if approval.kind == approvals.DIRECT:
        asker = "an MCP client"
    elif routine := routines.find(db, approval.routine):
        asker = f"the routine “{routine.name}”"
    elif approval.person != viewer:
        asker = f"the group “{people.get(db, approval.person).name}”"
    else:
        asker = f"the chat “{chat.title or chat.chat}”"
    return {"asked_by": asker, "own_chat": own_chat}
