"""Short ways to write what a model answers."""

from .exchange import Call, Finish


def spawn(task, **fields):
    return {"op": "spawn", "task": task, **fields}


def brief(marker):
    return lambda request: not request.is_head and marker in request.text


def is_fold(request):
    return "Summary so far" in request.user


def echo_results(request):
    """A synthesis turn that repeats what the sub-agents reported."""
    return Finish(request.user.partition("\n[ACTIVE SESSIONS]")[0].replace("[FRESH RESULTS]", "HEARD"))


def run_tool(nimbus, provider, tool, arguments, **fields):
    """One turn that makes this call. Returns the result as the model saw it."""
    marker = f"CALL-{len(provider.requests)}-"
    provider.on(marker, Call((tool, arguments)), Finish())
    turn = nimbus.say(marker, **fields)
    assert turn["status"] == "ok", turn
    return provider.turns(marker)[-1].results[0]
