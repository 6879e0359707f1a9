"""What a run does with a model that answers badly."""

import pytest

from nimbus.core.transcript import FINISH, Call, Result, Round, Stop
from nimbus.core.turn import Turn
from nimbus.engine.step import CUT_OFF, USE_CONTRACT, Ask, Fail, Finish, next_step

WORK = Round("p", "m", calls=(Call("a", "files.list", "{}"),), results=(Result("a", "none"),))


def said(text, **fields):
    return Round("p", "m", text, forced=True, **fields)


def step(*rounds):
    return next_step(rounds, contract=True, max_rounds=12, spent=False)


def test_prose_from_a_forced_model_is_questioned_once_and_then_delivered():
    assert step(said("Hello.")) == Ask(USE_CONTRACT)
    assert step(said("Hello."), said("Hello!", note=USE_CONTRACT)) == Finish(Turn("Hello!"))


@pytest.mark.parametrize("second", ["", '{"reply": "Hel'])
@pytest.mark.parametrize(
    "first",
    [
        said("Hello."),
        said('{"reply": "Hello."}'),
        said("", calls=(Call("a", FINISH, '{"reply": "Hello."}'),)),
    ],
)
def test_a_whole_reply_survives_a_worse_second_answer(first, second):
    assert step(first, said(second, note=USE_CONTRACT)) == Finish(Turn("Hello."))


def test_json_that_was_cut_off_is_never_shown_as_prose():
    assert isinstance(step(said('{"reply": "Hel'), said("", note=USE_CONTRACT)), Fail)


def test_what_was_said_before_the_work_is_not_its_answer():
    rounds = (said("I will look."), WORK, said("", note=USE_CONTRACT))
    assert isinstance(step(*rounds), Fail)


def test_the_output_limit_gets_one_retry_and_is_then_named():
    cut = said("Half an ans", stop=Stop.LENGTH)
    assert step(cut) == Ask(CUT_OFF)
    assert "output limit" in step(cut, cut).why
