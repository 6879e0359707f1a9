"""Any file gives servers with no variable left in them, or is refused in words."""

import json
from contextlib import suppress

from inputs import spelled

from nimbus.core.errors import Refused
from nimbus.core.settings.variables import REFERENCE
from nimbus.tools.mcp.importing import read_servers

OPENINGS = ["", '{"mcpServers":{"a":{"command":"x",', "mcp_servers:\n  a:\n    command: x\n    ",
            '[mcp_servers.a]\ncommand = "x"\n']  # fmt: skip
WORDS = ['"env":', '"args":', '"url":', '"tools":', "env: ", "args: ", "tools: ", "args = ", "env = ", "include", "{", "}",
         "}}}", "[", "]", '"a"', '"', "'", ":", ",", "\n", "  ", "- ", "```\n", "${A", ":-", "$", "null", "1.10", "&a ",
         "*a", "2027-01-01", "//", "\\ud83d"]  # fmt: skip


def check(data):
    if not data:
        return
    with suppress(Refused):
        found = read_servers(OPENINGS[data[0] % len(OPENINGS)] + spelled(data[1:], WORDS))
        for server in found.servers.values():
            values = [*server.get("env", {}).values(), *server.get("headers", {}).values()]
            assert not any(map(REFERENCE.search, values))
        json.dumps([found.servers, found.skipped, found.notes])
