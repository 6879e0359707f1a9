"""Any SKILL.md gives a skill or is refused in words, and a command that names no script stays as it is."""

from contextlib import suppress
from pathlib import Path

from inputs import spelled

from nimbus.core.errors import Refused
from nimbus.core.skills import MAX_DESCRIPTION, parse_skill
from nimbus.tools import skill_paths

FOLDER = Path(__file__).parent / "no such folder"
WORDS = ["---\n", "name: a\n", "description: ", "\n", "\r\n", "  ", "- ", ": ", ">-\n", "|\n", '"', "'", "[", "{", "? ",
         "&a ", "*a", "!!binary ", "\\ud83d", "\\U99999999", "\\0", "\ufeff", "\xa0", "python ", "scripts/a.py", "../",
         "{baseDir}/", " && ", "<<END\n", "x" * 300]  # fmt: skip


def check(data):
    text = spelled(data, WORDS)
    for md in (text, f"---\ndescription: {text}\n---\nDo it."):
        with suppress(Refused):
            skill = parse_skill("a", md)
            assert 0 < len(skill.description) <= MAX_DESCRIPTION
            skill.description.encode()
    assert "{baseDir}" not in skill_paths.in_instructions(text, "a", FOLDER)
    assert skill_paths.in_command(text, {"a": FOLDER}, FOLDER) == text
