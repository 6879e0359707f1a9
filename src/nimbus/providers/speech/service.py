"""Chooses who listens and who speaks, and goes on to the next when one fails."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Protocol, TypeVar

import httpx2

from nimbus.core.errors import Refused, TooLarge, Unavailable
from nimbus.core.hosts import Host
from nimbus.core.people import OWNER, Actor
from nimbus.core.settings.voice import VoiceSettings
from nimbus.core.transcript import Usage
from nimbus.providers.speech import audio, hosted, programs, whisper
from nimbus.providers.speech.audio import Audio
from nimbus.providers.speech.wording import to_be_said

T = TypeVar("T")

CANNOT_HEAR = "Speech to text is not set up. Add an OpenAI or Mistral key, or run: pip install '.[voice]'"
CANNOT_SPEAK = "Text to speech is not set up. Add an OpenAI or Mistral key, or install Piper or espeak-ng."


class Meter(Protocol):
    async def check(self, actor: Actor, host: Host) -> None:
        """Raises `Refused` when a budget is spent."""

    async def record(self, actor: Actor, host: Host, usage: Usage) -> None: ...


class Speech:
    """Made for one state of the settings. `hosts` are the providers that are set up, best first."""

    def __init__(
        self,
        settings: VoiceSettings,
        hosts: Sequence[Host],
        client: Callable[[], httpx2.AsyncClient],
        meter: Meter,
        models_folder: Path,
    ) -> None:
        self._settings, self._client, self._meter = settings, client, meter
        self._whisper = whisper.Whisper(models_folder)
        self._hosts = {host.provider: host for host in hosts if host.provider != "local"}
        found = {"piper": programs.find(settings.piper_command), "espeak": programs.find("espeak-ng")}
        self._programs = {name: path for name, path in found.items() if path}
        self.listeners = self._choose(settings.stt, ["local"] if whisper.is_installed() else [])
        self.speakers = self._choose(settings.tts, list(self._programs))

    @property
    def can_hear(self) -> bool:
        return bool(self.listeners)

    @property
    def can_speak(self) -> bool:
        return bool(self.speakers)

    async def transcribe(self, recording: bytes, name: str, actor: Actor = OWNER) -> str:
        """The words, which are none for silence. `name` tells a provider the format. `actor` pays."""
        if not self.listeners:
            raise Unavailable(_not_set_up("stt", self._settings.stt, CANNOT_HEAR))
        if not recording:
            raise Refused("The recording is empty.")
        if len(recording) > audio.MAX_BYTES:
            raise TooLarge(f"The recording is larger than {audio.MAX_BYTES // 1_000_000} MB.")
        return await _first(self.listeners, lambda listener: self._hear(listener, recording, name, actor))

    async def speak(self, text: str, actor: Actor = OWNER) -> Audio:
        """`text` may be Markdown."""
        if not self.speakers:
            raise Unavailable(_not_set_up("tts", self._settings.tts, CANNOT_SPEAK))
        if not (words := to_be_said(text)):
            raise Refused("There are no words to say.")
        return await _first(self.speakers, lambda speaker: self._say(speaker, words, actor))

    def _choose(self, wanted: str, on_this_machine: list[str]) -> list[str]:
        if wanted == "auto":
            return [name for name in self._hosts if name in hosted.DEFAULTS] + on_this_machine
        if wanted == "local":
            return on_this_machine
        return [wanted] if wanted in self._hosts or wanted in on_this_machine else []

    async def _hear(self, listener: str, recording: bytes, name: str, actor: Actor) -> str:
        # A model's or a voice's name means something to one engine only: the first.
        model = self._settings.stt_model if listener == self.listeners[0] else ""
        if listener == "local":
            return await self._whisper.transcribe(recording, model, self._settings.language)
        host = replace(self._hosts[listener], model=model or hosted.defaults(listener).stt_model)
        await self._meter.check(actor, host)
        text, usage = await hosted.transcribe(self._client(), host, recording, name, self._settings.language)
        await self._meter.record(actor, host, usage)
        return text

    async def _say(self, speaker: str, words: str, actor: Actor) -> Audio:
        settings = self._settings if speaker == self.speakers[0] else VoiceSettings()
        if program := self._programs.get(speaker):
            if speaker == "piper":
                wav = await programs.piper(program, words, settings.tts_voice)
            else:
                wav = await programs.espeak(program, words, settings.tts_voice or self._settings.language)
            return await asyncio.to_thread(audio.compressed, wav)
        usual = hosted.defaults(speaker)
        host = replace(self._hosts[speaker], model=settings.tts_model or usual.tts_model)
        await self._meter.check(actor, host)
        return await hosted.speak(self._client(), host, words, settings.tts_voice or usual.voice)


async def _first(engines: Sequence[str], attempt: Callable[[str], Awaitable[T]]) -> T:
    failures: list[Refused] = []
    for engine in engines:
        try:
            return await attempt(engine)
        except Refused as failure:
            failures.append(failure)
    raise type(failures[-1])(" ".join(f"{str(failure).rstrip('.')}." for failure in failures))


def _not_set_up(key: str, wanted: str, advice: str) -> str:
    if wanted == "off":
        return f"voice.{key} is turned off in the settings."
    return advice if wanted == "auto" else f"voice.{key} is {wanted}, which is not installed or set up."
