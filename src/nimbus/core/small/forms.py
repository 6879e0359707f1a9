"""Tools as a small model is offered them. A call in this form becomes a call of the real tool."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from nimbus.core.text import one_line, shorten
from nimbus.core.transcript import Json, ToolSpec

WHY, REPLY = "why", "reply"
CANNOT = "cannot"  # a reply too. As a choice of its own, it is taken where the model would otherwise pretend
RESULT, ERROR, NEW_CHAT = "[TOOL RESULT]", "[TOOL ERROR]", "[NEW CHAT]"
PATH = "path"  # stands for the two arguments project and name
NUMBER = "number"  # names a memory or a reminder
OFFSET = "offset"  # the only optional argument
USUAL_PROJECT = "notes"
DESCRIPTION_BYTES = 140


@dataclass(frozen=True, slots=True)
class Form:
    name: str
    tool: str  # as in the registry
    description: str
    arguments: dict[str, str] | None = None  # each with its real name; None keeps the tool's own
    fixed: Json = field(default_factory=dict)
    parameters: Json = field(default_factory=dict)  # a JSON Schema, filled in by `forms_of`

    @property
    def numbered(self) -> str:
        """The family of the thing that it names by number, if it does."""
        return self.tool.partition(".")[0] if NUMBER in (self.arguments or ()) else ""

    def to_real(self, given: Json) -> Json:
        real = dict(self.fixed)
        for name, value in given.items():
            if self.arguments and name == PATH and isinstance(value, str):
                project, _, file = value.strip().removeprefix("./").strip("/").partition("/")
                real |= (
                    {"project": project, "name": file}
                    if file
                    else {"project": USUAL_PROJECT, "name": project}
                )
            else:
                real[(self.arguments or {}).get(name, name)] = value
        return real

    def from_real(self, real: Json) -> Json:
        if self.arguments is None:
            return real
        known = real | {PATH: f"{real.get('project')}/{real.get('name')}"}
        return {name: known[inner] for name, inner in self.arguments.items() if inner in known}


# No form replaces a whole file, because a small model does that without reading it first.
BUILT_IN = (
    Form("remember", "memory.write", "keep a new fact about the person or their home.", {"fact": "content"}),
    Form(
        "correct",
        "memory.update",
        "replace a remembered fact that has changed.",
        {NUMBER: "id", "fact": "content"},
    ),
    Form("forget", "memory.forget", "erase a remembered fact.", {NUMBER: "id"}),
    Form("search_memory", "memory.search", "look for a remembered fact.", {"words": "query"}),
    Form("remind_once", "reminder.set", "remind the person at one time.", {"when": "when", "text": "text"}),
    Form(
        "repeat",
        "loop.create",
        "do or send something regularly, such as every day or week.",
        {"when": "schedule", "task": "prompt"},
        {"name": ""},
    ),
    Form("list_reminders", "loop.list", "show what is scheduled.", {}),
    Form("cancel_reminder", "loop.cancel", "cancel something that is scheduled.", {NUMBER: "id"}),
    Form("search_files", "files.search", "find something in the person's files.", {"words": "query"}),
    Form("list_files", "files.list", "show which files there are.", {}),
    Form("read_file", "files.read", "read a file.", {PATH: PATH, OFFSET: OFFSET}),
    Form(
        "save_in_file",
        "files.edit",
        "save a new note or list, or add lines to the end of one.",
        {PATH: PATH, "text": "new"},
        {"old": ""},
    ),
    Form(
        "replace_in_file",
        "files.edit",
        'change words in a file; "new":"" removes them.',
        {PATH: PATH, "old": "old", "new": "new"},
    ),
    Form("open_page", "web.fetch", "read a web address that you were given.", {"url": "url"}),
    Form("search_web", "web.search", "search the internet.", {"words": "query"}),
    Form("read_more", "results.get", "go on in a result that was cut.", {"tag": "tag", OFFSET: OFFSET}),
    Form("read_skill", "skill.get", "read how to do one of the skills below.", {"skill": "id"}),
    Form("run_command", "shell.run", "run a shell command.", {"command": "command"}),
    Form("find_tool", "tools.search", "find more tools of the connected servers.", {"words": "query"}),
    Form("use_tool", "tools.call", "run a tool that find_tool found."),
)
HAS_A_FORM = frozenset(form.tool for form in BUILT_IN)


def forms_of(tools: Sequence[ToolSpec]) -> dict[str, Form]:
    """By name. A tool with no form of its own, such as an MCP server's, keeps its arguments."""
    offered = {tool.name: tool for tool in tools}
    forms = {form.name: _described(form, offered[form.tool]) for form in BUILT_IN if form.tool in offered}
    others = [tool for tool in tools if tool.name not in HAS_A_FORM]
    taken = Counter(
        [WHY, REPLY, CANNOT, *(form.name for form in BUILT_IN), *(_bare(tool.name) for tool in others)]
    )
    for tool in others:
        name = _bare(tool.name) if taken[_bare(tool.name)] == 1 else re.sub(r"[^\w.-]", "_", tool.name)
        description = shorten(one_line(tool.description), DESCRIPTION_BYTES)
        forms[name] = Form(name, tool.name, description, parameters=_enforceable(tool.parameters))
    return forms


def as_written(forms: dict[str, Form], tool: str, real: Json) -> tuple[str, Json]:
    """The name and arguments with which the model would have made this real call."""
    for form in forms.values():
        if form.tool == tool and all(real.get(name, "") == value for name, value in form.fixed.items()):
            return form.name, form.from_real(real)
    return tool, real


def _bare(name: str) -> str:
    return re.sub(r"[^\w-]", "_", name.partition(".")[2] or name)


def _described(form: Form, tool: ToolSpec) -> Form:
    if form.arguments is None:
        return replace(form, parameters=_enforceable(tool.parameters))
    properties = {
        name: {"type": "integer" if name in (NUMBER, OFFSET) else "string"} for name in form.arguments
    }
    required = [name for name in properties if name != OFFSET]
    return replace(
        form, parameters=_enforceable({"type": "object", "properties": properties, "required": required})
    )


def _enforceable(schema: object, depth: int = 0) -> Json:
    """Only what every server can turn into a grammar. One keyword that it cannot would turn the whole schema off."""
    if not isinstance(schema, dict) or depth > 3:
        return {}
    if isinstance(schema.get("enum"), list) and 0 < len(schema["enum"]) <= 50:
        return {"enum": schema["enum"]}
    kind = schema.get("type")
    if kind == "array":
        return {"type": kind, "items": _enforceable(schema.get("items"), depth + 1)}
    if kind == "object" and isinstance(schema.get("properties"), dict):
        properties = {name: _enforceable(child, depth + 1) for name, child in schema["properties"].items()}
        required = [name for name in properties if name in (schema.get("required") or ())]
        return {"type": kind, "properties": properties, "required": required, "additionalProperties": False}
    return {"type": kind} if kind in ("string", "integer", "number", "boolean", "object") else {}
