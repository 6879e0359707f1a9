"""Short conversations that show a small model the form. It learns more from these than from any rule."""

from collections.abc import Collection
from dataclasses import dataclass

from nimbus.core.small.answers import answer_text, result_text
from nimbus.core.small.forms import CANNOT, REPLY
from nimbus.core.text import size
from nimbus.core.transcript import Earlier, Json
from nimbus.prompt.blocks import section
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
    possible: bool = True
    remembered: str = ""
    files: str = ""

    def messages(self) -> list[Earlier]:
        parts = [
            section(Marker.REMEMBERED, [self.remembered]),
            section(Marker.FILES, [self.files]),
            self.said,
        ]
        messages = [Earlier("user", "\n\n".join(filter(None, parts)))]
        for use in self.uses:
            messages.append(Earlier("assistant", answer_text(use.why, use.form, use.arguments)))
            messages.append(Earlier("user", result_text(use.result)))
        if self.possible:
            messages.append(Earlier("assistant", answer_text(self.why, REPLY, self.reply)))
        else:
            messages.append(Earlier("assistant", answer_text(self.why, CANNOT, {REPLY: self.reply})))
        return messages


# These stand for whichever tools the owner's servers have. The schema never allows them.
PRETEND_TOOLS = ("soil_moisture", "sprinkler")

# Each `why` begins by restating the request. A stock phrase would be copied, along with the call that followed it.
# The most useful come first, because a very small window has room for only a few.
EXAMPLES = (
    Example(
        "Remind me tomorrow at 9 to buy stamps.",
        (
            Use(
                "Wanted: one reminder about stamps.",
                "remind_once",
                {"when": "tomorrow at 9", "text": "Buy stamps"},
                "Reminder 81 is set for Thu 09:00.",
            ),
        ),
        "Nothing is left to do.",
        "I will remind you tomorrow at 09:00.",
        remembered="#60 I buy my bread at Olsen's.",
    ),
    Example(
        "Order me a taxi to the station.",
        (),
        "Wanted: a taxi ordered. No tool orders taxis.",
        "Sorry, I can't order a taxi.",
        possible=False,
    ),
    Example(
        "When does my bike insurance end?",
        (
            Use(
                "Wanted: the end of their bike insurance, which may be in their files.",
                "search_files",
                {"words": "bike insurance"},
                "papers/bike.txt:\nInsurance B-5520 ends on 3 March.",
            ),
        ),
        "The file says 3 March.",
        "It ends on 3 March.",
    ),
    Example(
        "By the way, my piano teacher is Mr Adeyemi.",
        (
            Use(
                "They tell me who their piano teacher is. That is new.",
                "remember",
                {"fact": "My piano teacher is Mr Adeyemi."},
                "Remembered as #71.",
            ),
        ),
        "Nothing is left to do.",
        "I will remember that.",
        remembered="#61 My maths teacher is Ms Vogel.",
    ),
    Example(
        "How many hours are there in three days?",
        (),
        "Wanted: hours in three days. I know that: 3 x 24 = 72.",
        "72 hours.",
    ),
    Example(
        "Water the lawn if its soil is under 30% moist.",
        (
            Use(
                "Wanted: the lawn watered if moisture is under 30. First I need the reading.",
                "soil_moisture",
                {"place": "lawn"},
                "22 %",
            ),
            Use(
                "22 is under 30, so the lawn must be watered.",
                "sprinkler",
                {"place": "lawn", "on": True},
                "OK",
            ),
        ),
        "Nothing is left to do.",
        "The soil was at 22%, so I started the sprinkler.",
    ),
    Example(
        "Choir has moved to Fridays.",
        (
            Use(
                "They tell me the day of choir. That changes fact 64.",
                "correct",
                {"number": 64, "fact": "Choir is on Fridays."},
                "Corrected: #72 replaces #64.",
            ),
        ),
        "Nothing is left to do.",
        "Noted: choir is on Fridays now.",
        remembered="#64 Choir is on Mondays.",
    ),
    Example(
        "Put glue on my DIY list, and each Sunday at 6pm give me a chess puzzle.",
        (
            Use(
                "Wanted: glue on the DIY list, then a weekly puzzle.",
                "save_in_file",
                {"path": "lists/diy.md", "text": "- glue"},
                "Added to lists/diy.md.",
            ),
            Use(
                "The weekly puzzle is left to do.",
                "repeat",
                {"when": "every Sunday at 6pm", "task": "Give me a chess puzzle."},
                "Routine 82 will run sun at 18:00 once the person approves it.",
            ),
        ),
        "Nothing is left to do.",
        "Glue is on the list. Once you approve it, you will get a puzzle on Sundays at 18:00.",
        files="lists/diy.md",
    ),
    Example(
        "Is the museum free? https://example.org/visit",
        (
            Use(
                "Wanted: the museum's price, which is on that page.",
                "open_page",
                {"url": "https://example.org/visit"},
                "Open daily. Entry is 8 euros.",
            ),
        ),
        "The page says 8 euros.",
        "No, entry is 8 euros.",
        remembered="#72 Choir is on Fridays.",
    ),
    Example(
        "Which day is choir?",
        (),
        "Wanted: the day of choir. Fact 72 has it.",
        "On Fridays.",
        remembered="#72 Choir is on Fridays.",
    ),
    Example(
        "How dry is the rose bed?",
        (
            Use(
                "Wanted: the rose bed's moisture now. soil_moisture reads that.",
                "soil_moisture",
                {"place": "rose bed"},
                "41 %",
            ),
        ),
        "The reading is 41%.",
        "Its soil is 41% moist.",
    ),
    Example(
        "Make up a slogan for our bake sale.",
        (),
        "Wanted: a slogan. I can write that in my reply.",
        "Good cakes for a good cause!",
    ),
    Example(
        "We're seeing my cousin at the weekend.",
        (),
        "They are only chatting, and ask for nothing.",
        "That sounds nice. Enjoy it!",
    ),
    Example(
        "Text my neighbour that I'm running late.",
        (),
        "Wanted: a text message sent. No tool sends texts.",
        "Sorry, I can't send text messages.",
        possible=False,
    ),
)


def examples(forms: Collection[str], has_servers: bool, room: int) -> list[Earlier]:
    """Those that use only these forms, as far as they fit in `room` bytes."""
    usable = (*forms, *PRETEND_TOOLS) if has_servers else forms
    messages: list[Earlier] = []
    for example in EXAMPLES:
        shown = example.messages()
        needed = sum(size(message.text) for message in shown)
        if needed <= room and all(use.form in usable for use in example.uses):
            messages += shown
            room -= needed
    return messages
