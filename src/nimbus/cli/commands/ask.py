import sys
from contextlib import suppress
from pathlib import Path

import click

from nimbus.cli import piping, turns
from nimbus.cli.client import Client, Gone, connect
from nimbus.cli.output import NO_SERVER, json_option, local_option, note, print_json, say
from nimbus.core.outcome import served_note
from nimbus.core.transcript import Json

TRIES = 10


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
    question = " ".join(word for word in words if word != "-")
    piped = piping.read(asked_for="-" in words, needed=not (question or files))
    text = "\n\n".join(filter(None, (question, piped.text)))
    attached = [*((path.name, path.read_bytes()) for path in files), *piped.files]
    if not (text or attached):
        raise click.UsageError("Give the text to ask.")
    # Piped text is what the question is about. With no question it is the message, but never a command.
    outside = bool(piped.text) and (bool(question) or piped.text.lstrip().startswith("/"))
    sent: Json = {}
    for tries_left in reversed(range(TRIES)):
        try:
            with connect(local=local) as client:
                sent = sent or turns.message(client, chat, text, attached) | {"outside": outside}
                outcome = _answered(client, sent)
                if as_json:
                    print_json(outcome)
                else:
                    _report(outcome)
                with suppress(Gone):  # the answer has been printed, and must not be printed again
                    _tell_loose_ends(client, sent, outcome)
            if piped.given_up:
                piping.refuse_late_input()
            sys.exit(0 if outcome["status"] == "ok" else 1)
        except Gone:  # the process that had it has ended, so this one takes the same turn up
            if not tries_left:
                raise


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
    except (KeyboardInterrupt, click.Abort):
        turns.stop(client, sent)
        raise


def _tell_loose_ends(client: Client, sent: Json, outcome: Json) -> None:
    if turns.pending(client, outcome["turn"]):
        note("`nimbus approvals` shows what waits for you.")
    if client.is_own and any(job["ended"] is None for job in client.get("/api/jobs")["jobs"]):
        note("Sub-agents are queued. They run while `nimbus serve` or `nimbus chat` does.")
    may_have_scheduled = outcome["tool_calls"] or sent["text"].lstrip().lower().startswith("/remind")
    if may_have_scheduled and turns.leaves_something_due(client):
        note(NO_SERVER)


def _report(outcome: Json) -> None:
    if text := "\n\n".join(part for part in (outcome["reply"], outcome["ask"]) if part.strip()):
        (say if outcome["status"] == "ok" else note)(text)
    for remark in filter(None, (*outcome["did"], *outcome["notices"], served_note(outcome))):
        note(remark)
