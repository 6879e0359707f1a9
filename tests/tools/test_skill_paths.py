import shlex
import subprocess

import pytest

from nimbus.core.errors import Conflict
from nimbus.tools.skill_paths import in_command, in_instructions


@pytest.fixture
def skills(tmp_path):
    """In a folder with a space in its name, as on macOS."""
    folders = {name: tmp_path / "Application Support" / name for name in ("tally", "other")}
    for name, folder in folders.items():
        (folder / "scripts").mkdir(parents=True)
        (folder / "scripts/common.sh").write_text(f"echo {name} $1")
    (folders["tally"] / "scripts/count.py").write_text("import sys; print('tally', sys.argv[1])")
    return folders


def output_of(command, skills, folder):
    located = in_command(command, skills, folder)
    return subprocess.run(located, shell=True, cwd=folder, capture_output=True, text=True).stdout.strip()


@pytest.mark.parametrize(
    "command",
    [
        "python scripts/count.py 6",
        "python3 -u ./scripts/count.py 6 | cat",
        "python3 tally/scripts/count.py 6",
        "python3 {baseDir}/scripts/count.py 6",
        'python3 "{baseDir}/scripts/count.py" 6',
        "python3 ${CLAUDE_SKILL_DIR}/scripts/count.py 6",
        "true && scripts/count.py 6",
        "/bin/sh tally/scripts/common.sh 6",
        "cd / && python3 tally/scripts/count.py 6",
    ],
)
def test_a_script_is_found_however_the_command_words_it(skills, tmp_path, command):
    assert output_of(command, skills, tmp_path) == "tally 6"


@pytest.mark.parametrize(
    "wording",
    [
        "bash scripts/common.sh 6",
        "./scripts/common.sh 6",
        "sh {baseDir}/scripts/common.sh 6",
        'sh "{baseDir}/scripts/common.sh" 6',
        "cd {baseDir} && sh scripts/common.sh 6",
    ],
)
def test_instructions_lead_to_their_own_skills_script(skills, tmp_path, wording):
    read = in_instructions(f"Run `{wording}` first.", "other", skills["other"])
    assert output_of(read.split("`")[1], skills, tmp_path) == "other 6"


def test_a_script_that_two_skills_have_is_not_guessed(skills, tmp_path):
    with pytest.raises(Conflict, match=r"tally/scripts/common\.sh, other/scripts/common\.sh"):
        in_command("sh scripts/common.sh", skills, tmp_path)


@pytest.mark.parametrize(
    "command",
    [
        "rm scripts/count.py",
        'git commit -m "Run python3 scripts/count.py daily"',
        "cat > a <<END\nscripts/count.py\nEND",
        "echo > scripts/count.py",
        "cd repo && python3 scripts/count.py",
        "sh ../other/x",
    ],
)
def test_only_a_script_that_is_being_run_is_looked_for(skills, tmp_path, command):
    assert in_command(command, skills, tmp_path) == command


def test_a_file_of_the_working_folder_comes_first(skills, tmp_path):
    (tmp_path / "scripts").mkdir()
    (tmp_path / "scripts/count.py").write_text("print('mine')")
    assert output_of("python3 scripts/count.py", skills, tmp_path) == "mine"


def test_a_chosen_interpreter_is_kept(skills, tmp_path):
    script = shlex.quote(str(skills["tally"] / "scripts/count.py"))
    assert in_command(".venv/bin/python scripts/count.py", skills, tmp_path) == f".venv/bin/python {script}"
