"""One round on one host: adapted, shrunk, simplified or tried once more, before that host is given up on."""

from collections.abc import Callable

from nimbus.core.failures import PASSING, Cause, Failure
from nimbus.core.hosts import Dialect, Host
from nimbus.core.steps import Answered, Folded, Noticed, Prompted, Remarked, Stumbled
from nimbus.core.text import size
from nimbus.core.transcript import Mode, Round, Stop
from nimbus.engine.job import Job
from nimbus.engine.journal import Journal
from nimbus.engine.parts import Parts
from nimbus.engine.step import Ask
from nimbus.prompt import budget
from nimbus.prompt.rounds import results_size
from nimbus.providers.prices import price
from nimbus.store.messages import Kind
from nimbus.wire import dialects
from nimbus.wire.exchange import Quirk, Request
from nimbus.wire.profiles import profile

RETRY_SECONDS = 0.25
LONGEST_WAIT = 30
ROUND_FLOOR_SECONDS = 8
STEP_DOWN_SECONDS = 3600
MAX_SHRINKS, SHRINK = 3, 0.6
LOSSES = {
    Mode.TOOLS: "the form for small models",
    Mode.INLINE: "its own tool calls",
    Mode.SCHEMA: "tools",
    Mode.PLAIN: "tools or a schema",
}


class Attempts:
    def __init__(self, parts: Parts, journal: Journal, job: Job, host: Host, instead_of: str = "") -> None:
        self._parts, self._journal, self._job, self._instead_of = parts, journal, job, instead_of
        self.named = self.host = host  # as the router knows it, and as it is reached
        self._place = f"{host.url} {host.model}"
        self._quirks = parts.quirks.get(self._place, frozenset())
        self._modes: list[Mode] = []
        self._limit = self._shrinks = 0
        self._stepped_down = self._truncated = False

    async def prepare(self) -> Host:
        if not self._modes:
            host = self.host = await self._parts.router.prepare(self.named)
            self._modes = self._usable_modes()
            self._limit = budget.limit_for(host, self._parts.config.settings.turn.prompt_bytes)
            earlier = self._journal.progress.prompted
            if not earlier or earlier.host != str(self.named):
                await self._prompt()
            for warning in filter(None, (host.warning, self._parts.budgets.blind_spot(host))):
                self._notice(warning)
        return self.host

    async def ask(
        self,
        step: Ask,
        seconds_left: Callable[[], float],
        may_retry: bool,
        is_alone: Callable[[Host, Cause], bool],
    ) -> None:
        """Records one round, or raises the `Failure` that ends this host's part."""
        while True:
            self._make_room()
            request = self._request(step)
            try:
                return await self._send(request, max(seconds_left(), ROUND_FLOOR_SECONDS))
            except Failure as failure:
                if await self._changed_for(request, failure):
                    continue
                if not (may_retry and failure.cause in PASSING and seconds_left() > 0):
                    raise
                may_retry, asked = False, failure.retry_after or 0
                patient = asked <= min(LONGEST_WAIT, seconds_left()) and is_alone(self.named, failure.cause)
                await self._parts.clock.sleep(max(asked * patient, RETRY_SECONDS))

    def _usable_modes(self) -> list[Mode]:
        modes = [m for m in self.host.modes if self._job.use_tools or m not in (Mode.TOOLS, Mode.INLINE)]
        suits_small = self.host.small and self.host.dialect is Dialect.CHAT
        if suits_small and (Mode.TOOLS in modes or Mode.INLINE in modes):
            modes.insert(0, Mode.SMALL)
        remembered, until = self._parts.step_downs.get(self._place, (None, 0))
        if remembered in modes and self._parts.clock.monotonic() < until:
            return modes[modes.index(remembered) :]
        return modes

    async def _prompt(self) -> None:
        prompt = await self._job.compose(self.host, self._modes[0], self._limit, self._instead_of)
        self._journal.record(Prompted(prompt, str(self.named), bool(self._instead_of)))
        if not self.host.vision and prompt.images:
            self._notice(f"{self.host} cannot see images, so they were left out.")

    def _make_room(self) -> None:
        """A model that binds its thinking refuses a changed history, so only what is foreign to it is folded."""
        progress, room = self._journal.progress, budget.result_limits(self.host)[1]
        own = any((r.provider, r.model) == (self.host.provider, self.host.model) for r in progress.rounds)
        if results_size(progress.shown) > room and not (own and profile(self.host).binds_thinking):
            self._journal.record(Folded(room // 2))

    def _request(self, step: Ask) -> Request:
        job, transcript = self._job, self._journal.progress.transcript
        return Request(
            self.host,
            transcript,
            note=step.note,
            last=step.last,
            quirks=self._quirks,
            roomy=any(round_.stop is Stop.LENGTH for round_ in transcript.rounds),
            max_tokens=job.max_tokens,
            cache_key=job.cache_key,
            connectors=job.connectors(self.host),
            compact=budget.is_compact(self.host),
        )

    async def _send(self, request: Request, seconds: float) -> None:
        parts, host, live = self._parts, self.host, self._job.live
        live.reset()
        began = parts.clock.monotonic()
        try:
            round_ = await parts.transport.ask(request, seconds, live.heard)
            self._check_whole(request, round_)
        except Failure as failure:
            live.reset()
            why = (failure.cause, failure.message, failure.partial)
            cost = price(host, failure.usage) if failure.usage else None
            spent = (parts.clock.monotonic() - began, failure.usage, cost)
            self._journal.record(Stumbled(host.provider, host.model, *why, *spent, request.note))
            raise
        self._journal.record(Answered(round_, parts.clock.monotonic() - began, price(host, round_.usage)))
        if thinking := self._journal.progress.rounds[-1].thinking:
            live.keep(Kind.THINKING, thinking, {})
        self._remember()

    def _check_whole(self, request: Request, round_: Round) -> None:
        """Some servers drop the start of a long prompt and answer anyway."""
        read = round_.usage.input_tokens
        suspect = self.host.self_hosted and self.host.provider not in self._parts.router.preparers
        if suspect and not self._truncated and 1000 <= read < budget.estimate_tokens(request.transcript) / 2:
            self._truncated, self._limit = True, min(self._limit, read * 3)
            setting = f"providers.{self.host.provider}.context_tokens"
            self._notice(
                f"{self.host} read only {read:,} tokens of the prompt. Set {setting} to its real window."
            )
            why = f"It read only {read:,} tokens of the prompt."
            raise Failure(Cause.CONTEXT_OVERFLOW, why, usage=round_.usage, partial=round_.text)

    def _remember(self) -> None:
        """Only once the changed request has worked."""
        if lasting := frozenset(quirk for quirk in self._quirks if quirk.lasting):
            self._parts.quirks[self._place] = lasting
        if Quirk.NO_IMAGES in self._quirks:
            self._notice(f"{self.host} refused the request, so the images were left out.")
        if self._stepped_down:
            self._stepped_down, mode = False, self._modes[0]
            self._parts.step_downs[self._place] = (mode, self._parts.clock.monotonic() + STEP_DOWN_SECONDS)
            self._notice(
                f"{self.host} refused the request, so for an hour it is asked without {LOSSES[mode]}."
            )

    async def _changed_for(self, request: Request, failure: Failure) -> bool:
        """Whether the next request will differ in a way that may cure this."""
        if quirk := dialects.adapt(request, failure):
            self._quirks |= {quirk}
            self._journal.record(Remarked(f"Trying again with the adjustment {quirk}."))
            return True
        if failure.cause is Cause.CONTEXT_OVERFLOW:
            return await self._shrunk()
        refused = failure.cause is Cause.BAD_REQUEST and failure.code != "tool_use_failed"
        simpler = len(self._modes) > 1 and request.transcript.prompt.mode is not Mode.PLAIN
        if refused and self.host.self_hosted and simpler:
            self._modes, self._stepped_down = self._modes[1:], True
            self._quirks -= {Quirk.NO_IMAGES}  # leaving them out did not help
            await self._prompt()
            return True
        return False

    async def _shrunk(self) -> bool:
        self._job.on_overflow()
        progress, before = self._journal.progress, self._weight()
        self._shrinks += 1
        if self._shrinks > MAX_SHRINKS:
            return False
        self._limit = int(
            min(self._limit, size(progress.prompt.system) + size(progress.prompt.input)) * SHRINK
        )
        await self._prompt()
        if shown := results_size(progress.shown):
            self._journal.record(Folded(int(shown * SHRINK)))
        return self._weight() < before

    def _weight(self) -> int:
        progress = self._journal.progress
        return size(progress.prompt.system) + size(progress.prompt.input) + results_size(progress.shown)

    def _notice(self, text: str) -> None:
        if text not in self._journal.progress.notices:
            self._journal.record(Noticed(text))
            self._job.live.emit("notice", {"text": text})
