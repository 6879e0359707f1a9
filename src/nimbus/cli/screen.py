"""How `nimbus chat` shows things. A reply is styled but never rewritten, so each of its characters is there."""

from rich.console import Console
from rich.text import Text

from nimbus.cli.output import harmless
from nimbus.core.charges import cost_in_words
from nimbus.core.transcript import Json

_STYLES = {r"(?m)^#{1,6} .*": "bold", r"\*\*[^*\n]+\*\*": "bold", r"`[^`\n]+`": "cyan"}


def styled(reply: str) -> Text:
    text = Text(harmless(reply))
    for pattern, style in _STYLES.items():
        text.highlight_regex(pattern, style)
    return text


class Screen:
    def __init__(self) -> None:
        self.console = Console(highlight=False, markup=False, emoji=False)

    def say(self, text: str, style: str = "") -> None:
        # The terminal wraps long lines itself, so that an address can be copied whole.
        self.console.print(styled(text), style=style, soft_wrap=True)

    def aside(self, text: str) -> None:
        self.say(text, "dim")

    def outcome(self, outcome: Json) -> None:
        for notice in outcome["notices"]:
            self.say(notice, "yellow")
        if text := "\n\n".join(filter(None, (outcome["reply"], outcome["ask"]))):
            self.say(text, "red" if outcome["status"] == "failed" else "")
        for line in outcome["did"]:
            self.aside(f"· {line}")
        if (by := outcome["served_by"]) and outcome["status"] != "waiting":
            spend = outcome["usage"]
            tokens = spend["input_tokens"] + spend["output_tokens"]
            served = f"{by['provider']} {by['model']}"
            if by["fallback"]:
                served = f"served by {served}"
            self.aside(f"{served} · {tokens:,} tokens · {cost_in_words(spend)}\n")
