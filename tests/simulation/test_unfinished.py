"""A turn that does not finish must not lead the next one to repeat its work."""

from kit import block

from nimbus.core.outcome import Status
from simulation.world import simulated


def notes(world):
    return block(world.asked[-1].request.user, "[ACTION RESULTS]").partition("\n[NOW]")[0].splitlines()[1:]


@simulated
async def test_a_failed_turn_tells_the_person_and_the_next_turn_what_it_had_done(world):
    world.start("openai")
    turn = await world.send("look book")
    await world.until(lambda: world.booked)
    world.faults.next["openai"] = ["auth"]
    failed = await world.outcome(turn)
    assert failed.status is Status.FAILED
    assert failed.notices == ("Before the turn ended it had called book. That was not undone.",)
    await world.say()
    assert notes(world)[1:] == ['- book {"entry": "ask-0.0.1"}: done']
    await world.say()
    assert notes(world) == []


@simulated
async def test_a_write_cut_by_a_stop_is_passed_on_as_unknown(world):
    world.start()
    await world.send("book")
    await world.until(lambda: world.booked)
    await world.stop()
    await world.say()
    assert notes(world)[1].endswith("its outcome is unknown")


@simulated
async def test_other_turns_of_the_chat_know_that_one_waits_for_approval(world):
    world.start()
    parked = await world.say("guarded")
    await world.say()
    assert "waits for approval of guarded" in notes(world)[0]
    await world.say(chat="other")
    assert notes(world) == []
    await world.decide(1)
    await world.outcome(parked.turn)
    await world.say()
    assert notes(world) == []
