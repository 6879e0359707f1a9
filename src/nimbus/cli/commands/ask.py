import select
import sys
from pathlib import Path

import click

from nimbus.cli import turns
from nimbus.cli.client import Client, Gone, connect
from nimbus.cli.output import json_option, local_option, note, print_json, say
from nimbus.core.outcome import served_note
from nimbus.core.transcript import Json

TRIES = 10
PIPE_SECONDS = 0.5  # with a question given, how long to wait for piped input that may never come


@click.command()
@click.argument("words", nargs=-1, metavar="TEXT")
@click.option("--chat", default="main", show_default=True, help="The chat to speak in.")
@click.option(
    "--file",
    "files",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="Attach an image, a PDF or a text file.",
)
@json_option
@local_option
def ask(words: tuple[str, ...], chat: str, files: tuple[Path, ...], as_json: bool, local: bool) -> None:
    """Run one turn and print the reply. `-` or piped input is read too."""
    text = "\n\n".join(filter(None, (" ".join(word for word in words if word != "-"), _piped(words))))
    if not (text or files):
        raise click.UsageError("Give the text to ask.")
    sent: Json = {}
    for tries_left in reversed(range(TRIES)):
        try:
            with connect(local=local) as client:
                sent = sent or turns.message(client, chat, text, files)
                outcome = _answered(client, sent)
                if as_json:
                    print_json(outcome)
                else:
                    _report(outcome, _loose_ends(client, outcome))
            sys.exit(0 if outcome["status"] == "ok" else 1)
        except Gone:  # the process that had it has ended, so this one takes the same turn up
            if not tries_left:
                raise


def _piped(words: tuple[str, ...]) -> str:
    if sys.stdin is None or (sys.stdin.isatty() and "-" not in words):
        return ""
    if (
        words
        and "-" not in words
        and sys.platform != "win32"
        and not select.select([sys.stdin], [], [], PIPE_SECONDS)[0]
    ):
        note("No piped input came, so none is sent. To wait for it, add - after the question.")
        return ""
    return sys.stdin.buffer.read().decode("utf-8-sig", "replace").strip()


def _answered(client: Client, sent: Json) -> Json:
    try:
        while True:
            outcome: Json = client.post("/api/chat", sent)
            if outcome["status"] == "deferred":
                note(outcome["reply"])
                continue
            if not (sys.stdin and sys.stdin.isatty()):
                return outcome
            for approval in turns.pending(client, outcome["turn"]):
                turns.put_to_the_person(client, approval)
            if outcome["status"] != "waiting":
                return outcome
    except KeyboardInterrupt:
        turns.stop(client, sent["chat"])
        raise


def _loose_ends(client: Client, outcome: Json) -> list[str]:
    queued = client.is_own and any(job["ended"] is None for job in client.get("/api/jobs")["jobs"])
    return [
        *["`nimbus approvals` shows what waits for you."] * bool(turns.pending(client, outcome["turn"])),
        *["Sub-agents are queued. They run while `nimbus serve` or `nimbus chat` does."] * queued,
    ]


def _report(outcome: Json, remarks: list[str]) -> None:
    if text := "\n\n".join(part for part in (outcome["reply"], outcome["ask"]) if part.strip()):
        (say if outcome["status"] == "ok" else note)(text)
    for remark in filter(None, (*outcome["notices"], served_note(outcome), *remarks)):
        note(remark)
