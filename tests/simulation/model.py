"""A model that follows each message's script. It knows only what the request shows it.

So if the engine loses a result, the model makes that call again, as a real one would.
"""

import re
from dataclasses import dataclass

from kit.exchange import Call, Finish, Say, block

NAME = re.compile(r"\b(?:ask|routine)-\d+\b")
ENDING = re.compile(r"Sub-agent task-[\d-]+ \(j\d+\) \w+|found-task-[\d-]+")


@dataclass(frozen=True)
class Script:
    rounds: tuple = ()  # each is the tools of one round: look, book or guarded
    spawns: int = 0


def answer(request, scripts):
    if not request.is_head:
        task = re.search(r"Your task:\n(task-[\d-]+)", request.user)
        if task and "files_list" in request.tools and not request.results:
            return Call(("files.list", {}))
        return Say(f"found-{task[1]}" if task else "A summary.")
    if results := block(request.user, "[FRESH RESULTS]"):
        return Finish("Report: " + " ".join(ENDING.findall(results.partition("[ACTIVE SESSIONS]")[0])))
    said = block(request.user, "[SCHEDULED LOOP]") or block(request.user, "[USER]")
    names = list(dict.fromkeys(NAME.findall(said)))
    seen = len(request.results)
    for name in names:
        for number, tools in enumerate(scripts[name].rounds):
            if seen < len(tools) and request.choice != "orch_turn":
                return Call(*((tool, {"entry": f"{name}.{number}.{n}"}) for n, tool in enumerate(tools)))
            seen -= len(tools)
    spawns = [{"op": "spawn", "task": t, "name": t} for name in names for t in tasks(name, scripts[name])]
    return Finish("Done: " + " ".join(names), session_ops=spawns)


def tasks(name, script):
    return [f"task-{name.partition('-')[2]}-{n}" for n in range(script.spawns)]
