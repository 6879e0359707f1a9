"""A streaming conversation in the terminal."""

import sys
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from threading import Thread

import click
from prompt_toolkit import PromptSession
from prompt_toolkit.history import FileHistory
from prompt_toolkit.patch_stdout import patch_stdout
from rich.console import Console
from rich.live import Live
from rich.markdown import Markdown
from rich.spinner import Spinner

from nimbus.cli import turns
from nimbus.cli.client import Client, Gone
from nimbus.cli.output import dollars, harmless
from nimbus.core.errors import Refused
from nimbus.core.text import one_line, shorten
from nimbus.core.transcript import Json


class Conversation:
    def __init__(self, client: Client, chat: str, history: Path) -> None:
        self._client, self._chat, self._history = client, chat, history
        self._console = Console(highlight=False, markup=False)

    def run(self) -> None:
        name = self._client.get("/api/session")["assistant"]
        self._aside(
            f"{name}, in the chat {self._chat}. /help lists commands; Ctrl-C stops a turn; Ctrl-D leaves."
        )
        Thread(target=self._overhear, daemon=True).start()
        for text in self._lines():
            try:
                self._turn(turns.message(self._client, self._chat, text))
            except (KeyboardInterrupt, click.Abort):
                turns.stop(self._client, self._chat)
                self._aside("Stopped.")
            except Gone:
                raise
            except Refused as why:
                self._console.print(harmless(str(why)), style="red")

    def _lines(self) -> Iterator[str]:
        if not sys.stdin.isatty():
            yield from filter(None, map(str.strip, sys.stdin))
            return
        session: PromptSession[str] = PromptSession("> ", history=FileHistory(self._history))
        while True:
            try:
                with patch_stdout(raw=True):
                    text = session.prompt().strip()
            except KeyboardInterrupt:
                continue
            except EOFError:
                return
            if text in ("/exit", "/quit"):
                return
            if text:
                yield text

    def _turn(self, sent: Json) -> None:
        while True:
            self._show(outcome := self._stream(sent))
            asked = turns.pending(self._client, outcome["turn"]) if sys.stdin.isatty() else []
            for approval in asked:
                turns.put_to_the_person(self._client, approval)
            if not (outcome["status"] == "deferred" or (outcome["status"] == "waiting" and asked)):
                return

    def _stream(self, sent: Json) -> Json:
        waiting, reply = Spinner("dots"), ""
        with Live(
            console=self._console,
            transient=True,
            get_renderable=lambda: Markdown(harmless(reply)) if reply else waiting,
        ):
            for event in self._client.events("POST", "/api/chat", sent | {"stream": True}):
                match event["type"]:
                    case "delta":
                        reply += event["text"]
                    case "reset":
                        reply = ""
                    case "tool_call":
                        self._aside(f"· {event['tool']} {shorten(one_line(event['arguments']), 100)}")
                    case "done":
                        return event
        raise Gone("Nimbus stopped. Your message is stored and will be answered.")

    def _show(self, outcome: Json) -> None:
        for notice in outcome["notices"]:
            self._console.print(harmless(notice), style="yellow")
        text = harmless(f"{outcome['reply']}\n\n{outcome['ask']}")
        self._console.print(Markdown(text), style="red" if outcome["status"] == "failed" else "")
        if (by := outcome["served_by"]) and outcome["status"] != "waiting":
            spend = outcome["usage"]
            tokens = spend["input_tokens"] + spend["output_tokens"]
            served = f"{'served by ' * by['fallback']}{by['provider']} {by['model']}"
            self._aside(f"{served} · {tokens:,} tokens · {dollars(spend['dollars'])}\n")

    def _overhear(self) -> None:
        """Shows what nobody typed for: reminders, routines and sub-agents' results."""
        unasked: set[str] = set()
        with suppress(Refused):
            for event in self._client.events("GET", "/api/events"):
                if event["chat"] != self._chat:
                    continue
                if event["type"] == "started" and event["origin"] != "message":
                    unasked.add(event["turn"])
                elif (
                    event["type"] == "done" and event["turn"] in unasked and (event["reply"] or event["ask"])
                ):
                    self._show(event)
                elif event["type"] == "message":
                    self._console.print(Markdown(harmless(event["text"])))

    def _aside(self, text: str) -> None:
        self._console.print(harmless(text), style="dim")
