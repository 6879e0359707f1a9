"""Roles, limits, and the wall between two people."""

import json
import re

import httpx2
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from kit import Call, Finish, Say, wait_for
from kit.rig import Rig
from kit.scripts import brief, run_tool, spawn

from nimbus.web.api.openapi import describe

SECRET = "boathouse"
ROUTES = [
    (method, path, op)
    for path, ops in describe()["paths"].items()
    for method, op in ops.items()
    if path != "/api/events"
]
NAMES = [
    "party",
    "main",
    "p",
    "n.md",
    "@1-p",
    "../1/p",
    "r1",
    "sub:j1",
    "j1",
    "m00000001",
    "m00000004",
    "1",
    "",
]


def member(nimbus, role="user", **limits):
    person = nimbus.http.post("/api/people", json={"name": "Kim", "role": role, **limits}).json()
    return httpx2.Client(
        base_url=nimbus.url,
        headers={"authorization": f"Bearer {person['token']}"},
        trust_env=False,
        timeout=45,
    )


def owners_view(nimbus):
    paths = [
        "memories",
        "scratchpad",
        "files?project=p",
        "loops",
        "jobs",
        "approvals",
        "chats/main/messages",
        "files/p/n.md",
    ]
    return [nimbus.get(f"/api/{path}").text for path in paths]


@pytest.fixture(scope="module")
def household(tmp_path_factory):
    """An owner with the secret in every kind of thing that is stored, and a second person."""
    rig, text = Rig(tmp_path_factory.mktemp("household")), f"party at the {SECRET}"
    file, routine = (
        {"project": "p", "name": "n.md"},
        {"name": text, "prompt": text, "schedule": {"kind": "daily", "at": "04:00"}},
    )
    keep = Call(
        ("artifact.save", file | {"text": f"{text}\n" * 600}),
        ("memory.write", {"content": text}),
        ("loop.create", routine),
    )
    rig["custom"].on(
        "Q1",
        keep,
        Call(("files.read", file)),
        Finish(text, scratchpad={"active": text}, session_ops=[spawn(text)]),
    )
    rig["custom"].on(brief(text), Say(text))
    nimbus = rig.start("custom", web={"fetch": False}, voice={"stt": "off", "tts": "off"})
    nimbus.say(f"Q1 {text}")
    wait_for(lambda: len(nimbus.replies()) == 2, "the synthesis")
    with member(nimbus) as other:
        yield rig, nimbus, other, owners_view(nimbus)
    rig.close()


def values(schema, definitions):
    if "$ref" in schema:
        return values(definitions[schema["$ref"].rpartition("/")[2]], definitions)
    if "anyOf" in schema:
        return values(schema["anyOf"][0], definitions)
    if "enum" in schema:
        return st.sampled_from(schema["enum"])
    if schema.get("type") == "object":
        fields = {name: values(field, definitions) for name, field in schema.get("properties", {}).items()}
        required = {name: fields.pop(name) for name in schema.get("required", ())}
        return st.fixed_dictionaries(required, optional=fields)
    if schema.get("type") == "array":
        return st.lists(values(schema["items"], definitions), max_size=2)
    return {"string": st.sampled_from(NAMES), "boolean": st.booleans()}.get(schema.get("type"), st.just(1))


FEW = settings(max_examples=12, suppress_health_check=list(HealthCheck))
SCHEMAS = describe()["components"]["schemas"]


@pytest.mark.xdist_group("household")
@pytest.mark.parametrize(("method", "path", "operation"), ROUTES, ids=[f"{m} {p}" for m, p, _ in ROUTES])
def test_no_route_crosses_between_people(household, method, path, operation):
    _, nimbus, other, before = household
    schema = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema")
    parameters = {p["name"]: p for p in operation["parameters"]}
    query = {
        "type": "object",
        "properties": {name: p["schema"] for name, p in parameters.items()},
        "required": [name for name, p in parameters.items() if p["required"]],
    }

    @FEW
    @given(values(query, SCHEMAS), values(schema, SCHEMAS) if schema else st.just("party"))
    def pry(given, body):
        address = re.sub(r"{(\w+)}", lambda found: str(given[found[1]]).replace("/", "%2F") or "x", path)
        answer = other.request(method, address, params=given, json=body)
        assert SECRET not in answer.text and answer.status_code != 500
        assert operation["x-lowest-role"] != "admin" or answer.status_code in (403, 404, 405)

    pry()
    assert owners_view(nimbus) == before


@pytest.mark.xdist_group("household")
@settings(FEW, max_examples=25)
@given(data=st.data())
def test_no_tool_crosses_between_people(household, data):
    rig, nimbus, other, before = household
    other.post("/api/chat", json={"text": "party?"})
    offered = [
        tool["function"]
        for tool in rig["custom"].turns("party?")[-1].body["tools"]
        if tool["function"]["name"] != "orch_turn"
    ]
    calls = [(tool["name"], data.draw(values(tool["parameters"], {}))) for tool in offered]
    rig["custom"].on(
        "PRY", Call(*calls), Finish(session_ops=[{"op": "terminate", "id": "j1"}], mem_query=["party"])
    )
    seen = len(rig["custom"].requests)
    assert other.post("/api/chat", json={"text": "PRY party"}).json()["tool_calls"] == len(offered) > 15
    assert not any(SECRET in json.dumps(request.body) for request in rig["custom"].requests[seen:])
    assert owners_view(nimbus) == before


def test_a_shared_file_is_read_only_and_not_for_guests(rig):
    nimbus = rig.start("openai")
    nimbus.http.put("/api/files/p/n.md", content="menu")
    with member(nimbus) as user, member(nimbus, "guest") as guest:
        run_tool(nimbus, rig["openai"], "files.share", {"project": "p", "name": "n.md"})
        shared = "/api/files/@1-p/n.md"
        assert (
            user.get(shared).text,
            user.put(shared, content="x").status_code,
            guest.get(shared).status_code,
        ) == ("menu", 403, 404)


def test_a_spending_limit_stops_one_person_only(rig):
    nimbus = rig.start("openai")
    with member(nimbus, monthly_tokens=5000) as kim:
        first, second = (kim.post("/api/chat", json={"text": "hi"}).json() for _ in range(2))
        assert (first["status"], second["status"], nimbus.say("hi")["status"]) == ("ok", "failed", "ok")
        assert "monthly limit" in second["reply"]
        nimbus.cli("people", "set", "2", "--no-limits")
        assert kim.post("/api/chat", json={"text": "hi"}).json()["status"] == "ok"


def test_removing_a_person_removes_what_is_theirs_and_the_owner_stays(rig):
    nimbus = rig.start("openai")
    with member(nimbus) as kim:
        kim.post("/api/uploads?name=diary.txt", content="dear diary")
        kim.post("/api/chat", json={"text": "hi"})
        assert nimbus.cli("people", "remove", "2", "--yes").returncode == 0
        assert kim.get("/api/chats").status_code == 401 and not list(nimbus.home.rglob("diary.txt"))
    assert nimbus.http.delete("/api/people/1").status_code == 409
    assert nimbus.http.patch("/api/people/1", json={"role": "user"}).status_code == 409
