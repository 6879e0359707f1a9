"""Short conversations that show a small model the form. It learns more from these than from any rule."""

from collections.abc import Collection
from dataclasses import dataclass

from nimbus.core.small.answers import answer_text, result_text
from nimbus.core.small.forms import REPLY
from nimbus.core.text import size
from nimbus.core.transcript import Earlier, Json
from nimbus.prompt.markers import Marker


@dataclass(frozen=True, slots=True)
class Use:
    why: str
    form: str
    arguments: Json
    result: str


@dataclass(frozen=True, slots=True)
class Example:
    said: str
    uses: tuple[Use, ...]
    why: str
    reply: str

    def messages(self) -> list[Earlier]:
        messages = [Earlier("user", self.said)]
        for use in self.uses:
            messages.append(Earlier("assistant", answer_text(use.why, use.form, use.arguments)))
            messages.append(Earlier("user", result_text(use.result)))
        messages.append(Earlier("assistant", answer_text(self.why, REPLY, self.reply)))
        return messages


# The most useful come first, because a very small window has room for only a few.
EXAMPLES = (
    Example(
        "Put batteries on my DIY list, and remind me tomorrow at 9 to buy them.",
        (
            Use(
                "Two jobs. First, add to the list.",
                "write_file",
                {"path": "lists/diy.md", "text": "- batteries"},
                "Added to lists/diy.md.",
            ),
            Use(
                "The reminder is still to do.",
                "remind_once",
                {"when": "tomorrow at 9", "text": "Buy batteries"},
                "The reminder is set for Thursday 09:00.",
            ),
        ),
        "Both are done.",
        "Batteries are on your DIY list, and I will remind you tomorrow at 09:00.",
    ),
    Example(
        "Order me a taxi to the station.",
        (),
        "No tool orders taxis.",
        "Sorry, I can't order a taxi.",
    ),
    Example(
        "When does my bike insurance end?",
        (
            Use(
                "I do not know that. It may be in their files.",
                "search_files",
                {"words": "bike insurance"},
                "papers/bike.txt\n  Insurance B-5520 ends on 3 March.",
            ),
        ),
        "The result has the answer.",
        "It ends on 3 March.",
    ),
    Example(
        "By the way, my piano teacher is Mr Adeyemi.",
        (
            Use(
                "A new fact to keep.",
                "remember",
                {"fact": "My piano teacher is Mr Adeyemi."},
                "Stored as #71.",
            ),
        ),
        "It is stored.",
        "I will remember that.",
    ),
    Example(
        f"{Marker.REMEMBERED}\n#64 Choir is on Mondays.\n\nChoir has moved to Fridays.",
        (
            Use(
                "Fact 64 has changed.",
                "correct",
                {"number": 64, "fact": "Choir is on Fridays."},
                "#72 replaces #64.",
            ),
        ),
        "It is corrected.",
        "Noted: choir is on Fridays now.",
    ),
    Example(
        f"{Marker.REMEMBERED}\n#72 Choir is on Fridays.\n\nWhich day is choir?",
        (),
        "A question that fact 72 answers.",
        "On Fridays.",
    ),
    Example(
        "Each Sunday at 6pm, give me a chess puzzle.",
        (
            Use(
                "It repeats every week.",
                "repeat",
                {"when": "every Sunday at 6pm", "task": "Give me a chess puzzle."},
                "It will run on Sundays at 18:00, once the person has approved it.",
            ),
        ),
        "It is set up.",
        "Once you approve it, you will get a puzzle every Sunday at 18:00.",
    ),
    Example(
        "How many hours are there in three days?",
        (),
        "General knowledge: 3 x 24 = 72.",
        "72 hours.",
    ),
)


def examples(forms: Collection[str], room: int) -> list[Earlier]:
    """Those that use only these forms, as far as they fit in `room` bytes."""
    messages: list[Earlier] = []
    for example in EXAMPLES:
        shown = example.messages()
        needed = sum(size(message.text) for message in shown)
        if needed <= room and all(use.form in forms for use in example.uses):
            messages += shown
            room -= needed
    return messages
