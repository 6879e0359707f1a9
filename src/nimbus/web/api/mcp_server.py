"""The tool registry as an MCP server, under the same token, roles and approvals."""

import json
from hashlib import sha256
from typing import Any

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nimbus import __version__
from nimbus.core.errors import Refused
from nimbus.core.transcript import Json
from nimbus.store import approvals
from nimbus.store.approvals import Verdict
from nimbus.store.db import Transaction
from nimbus.tools.mcp.server import load_library
from nimbus.tools.tool import Caller, Output
from nimbus.web.routes import Call, route

DIRECT = "direct"
"""The kind of approval for a call with no turn to park. It lets the same call through once."""

RESULT_BYTES = 65_536


@route("POST", "/mcp")
async def mcp(call: Call) -> ASGIApp:
    """MCP over streamable HTTP, without sessions."""
    if not call.request.headers.get("content-type", "").lower().startswith("application/json"):
        raise Refused("Send JSON-RPC with Content-Type: application/json.")
    body = await call.read()
    await load_library()
    from mcp.server.streamable_http_manager import StreamableHTTPSessionManager

    async def answer(scope: Scope, receive: Receive, send: Send) -> None:
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def replayed() -> Message:
            return unread.pop() if unread else await receive()

        manager = StreamableHTTPSessionManager(_server(call), json_response=True, stateless=True)
        async with manager.run():
            await manager.handle_request(scope, replayed, send)

    return answer


def _server(call: Call) -> Any:
    from mcp import types
    from mcp.server.lowlevel import Server

    registry, caller = call.parts.registry, Caller(call.actor, "mcp", result_bytes=RESULT_BYTES)

    async def list_tools(context: Any, params: Any) -> types.ListToolsResult:
        await registry.ready()
        return types.ListToolsResult(
            tools=[
                types.Tool(
                    name=t.name,
                    description=t.description,
                    input_schema=t.spec.parameters,
                    annotations=types.ToolAnnotations(read_only_hint=t.read_only),
                )
                for t in registry.permitted(caller)
            ]
        )

    async def call_tool(context: Any, params: types.CallToolRequestParams) -> types.CallToolResult:
        output = await _run(call, caller, params.name, params.arguments or {})
        images = [
            types.ImageContent(data=image.base64, mime_type=image.media_type) for image in output.images
        ]
        return types.CallToolResult(
            content=[types.TextContent(text=output.text), *images], is_error=output.failed
        )

    return Server("nimbus", version=__version__, on_list_tools=list_tools, on_call_tool=call_tool)


async def _run(call: Call, caller: Caller, name: str, given: Json) -> Output:
    registry = call.parts.registry
    await registry.ready()
    try:
        tool, arguments = registry.resolve(caller, name, json.dumps(given))
    except Refused as why:
        return Output(str(why), failed=True)
    question = tool.approval(caller, arguments)
    subject = sha256(json.dumps([tool.name, arguments], sort_keys=True).encode()).hexdigest()

    def obstacle(tx: Transaction) -> str:
        settled = approvals.take_settled(tx, call.person, DIRECT, subject, call.parts.clock.now())
        if settled:
            return (
                "" if settled.state is Verdict.APPROVED else f"Not run: the person refused. {settled.reason}"
            )
        call.parts.asking.add(tx, caller, DIRECT, subject, tool.name, arguments, question)
        return "Not run yet: it waits for the person's approval in Nimbus. Then make the same call again."

    if (
        question
        and tool.name not in approvals.allowed(call.db.read, call.person)
        and (told := await call.db.write(obstacle))
    ):
        return Output(told, failed=True)
    return await registry.run(tool, caller, arguments)
