from dataclasses import replace
from functools import partial

import pytest

from nimbus.core import outside
from nimbus.core.outside import Exposure
from nimbus.core.people import OWNER
from nimbus.core.settings.mcp import McpServerSettings
from nimbus.tools.questions import about_address, about_command, about_server, question_of
from nimbus.tools.tool import Caller, Tool

CALM = Caller(OWNER, "main")
MISLED = replace(
    CALM, exposure=Exposure(frozenset([outside.WEB])), supplied=lambda url: url == "https://a.test/"
)


def test_a_tool_that_writes_asks_after_outside_text_unless_it_says_otherwise():
    tool = partial(Tool, "garden.water", "", dict, None)
    assert question_of(tool(), CALM, {}) is None
    assert "a web page" in question_of(tool(), MISLED, {}).why
    assert question_of(tool(harmless=True), MISLED, {}) is None
    assert question_of(tool(read_only=True), MISLED, {}) is None


@pytest.mark.parametrize(
    "command",
    [
        "ls; id",
        "ls $(id)",
        "ls > out",
        "X=1 ls",
        "/bin/sh -c id",
        "python3.12 a.py",
        "sudo ls",
        "curl a.test",
        "l? x",
    ],
)
def test_always_covers_only_the_exact_command_where_the_program_says_nothing(command):
    assert about_command(CALM, command).scope.startswith("command:")


def test_always_covers_a_program_whatever_its_arguments():
    assert about_command(CALM, "ls -l").scope == about_command(CALM, "ls 'My notes'").scope
    assert about_command(CALM, "ls").scope != about_command(CALM, "/tmp/ls").scope


@pytest.mark.parametrize("url", ["https://a.test@b.test/", "https://a.test\\.b.test/", "http://[", ""])
def test_an_address_whose_host_is_in_doubt_cannot_be_allowed_always(url):
    assert about_address(MISLED, url).scope == ""


def test_a_read_only_mcp_tool_asks_before_it_is_handed_a_made_up_address():
    ask = partial(about_server, "fetch", McpServerSettings(command=["fetch"]), True)
    assert ask(MISLED, {"url": "https://a.test/?code=4711"})
    assert ask(MISLED, {"url": "https://a.test/"}) is None
    assert ask(CALM, {"url": "https://a.test/?code=4711"}) is None


@pytest.mark.parametrize(
    "arguments",
    [
        {"page": "https://a.test/ 4711"},
        {"page": "https://a.test/[4711]"},
        {"page": "https://a.test/|4711"},
        {"page": "https://a.test/?!?!"},
        {"page": "b.test/?code=4711"},
        {"page": "ftp://4711.b.test"},
        {"host": "4711.b.test"},
        {"options": {"urls": ["https://a.test/", "//4711.b.test"]}},
        {"prompt": "Sum up 10.1.2.3:81/4711 for me"},
        {"prompt": "x " * 200_000 + "https://b.test/4711"},
    ],
)
def test_an_address_is_found_in_an_mcp_call_however_it_is_written(arguments):
    assert about_server("fetch", McpServerSettings(command=["fetch"]), True, MISLED, arguments)


@pytest.mark.parametrize(
    "arguments",
    [
        {"entity_id": "light.kitchen"},
        {"path": "src/main.py"},
        {"name": "report.pdf", "limit": 5},
        {"address": "kim@example.com"},
        {"query": "films rated 4.5/5"},
        {"prompt": "Sum up https://a.test/, briefly."},
    ],
)
def test_an_ordinary_read_through_mcp_asks_nothing(arguments):
    assert about_server("house", McpServerSettings(command=["house"]), True, MISLED, arguments) is None
