"""A pretend flat as an MCP server. Each thing that it is made to do becomes a line of the file given to it."""

import sys
from pathlib import Path
from typing import Literal

from mcp.server.mcpserver import MCPServer
from mcp.types import ToolAnnotations

HUMIDITY = {"bathroom": 78, "bedroom": 44, "study": 37}
OPEN_WINDOWS = ("study",)
READS = ToolAnnotations(read_only_hint=True)

server = MCPServer("flat")


def record(line):
    with Path(sys.argv[1]).open("a", encoding="utf-8") as log:
        log.write(line.lower() + "\n")
    return "OK"


@server.tool()
def lamp(room: str, state: Literal["on", "off"]) -> str:
    """Turn the lamp of a room on or off."""
    return record(f"lamp {room} {state}")


@server.tool()
def fan(room: str, running: bool) -> str:
    """Start or stop the fan in a room."""
    return record(f"fan {room} {'on' if running else 'off'}")


@server.tool()
def blinds(room: str, percent_open: int) -> str:
    """Move a room's blinds. 0 is shut and 100 is fully open."""
    return record(f"blinds {room} {percent_open}")


@server.tool(annotations=READS)
def humidity(room: str) -> str:
    """Measure the humidity in a room."""
    return f"{HUMIDITY.get(room.lower(), 52)} %"


@server.tool(annotations=READS)
def window_state(room: str) -> str:
    """Check whether a room's window is open."""
    return "open" if room.lower() in OPEN_WINDOWS else "closed"


if __name__ == "__main__":
    server.run()
