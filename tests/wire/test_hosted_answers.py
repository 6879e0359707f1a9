"""What is particular to the answers of OpenAI and Anthropic."""

import pytest
from wire.talk import read, read_whole, request, sse

from nimbus.core.failures import Cause, Failure
from nimbus.core.transcript import Stop, Usage
from nimbus.wire import listings, managed

CALL = {"type": "function_call", "call_id": "c", "name": "files_read", "arguments": "{}"}
USE = {"type": "tool_use", "id": "c", "name": "files_read", "input": {}}
TASK = {"type": "user.message"}


def message(text, **more):
    return {"type": "message", "content": [{"type": "output_text", "text": text}], **more}


def idle(reason):
    return {"type": "session.status_idle", "stop_reason": {"type": reason}}


def test_commentary_is_not_the_answer_and_a_server_call_is_not_ours():
    output = [message("Checking.", phase="commentary"), {"type": "web_search_call"}, message("Done.")]
    round_ = read_whole(request("openai"), {"output": output})
    assert (round_.text, round_.thinking, round_.calls) == ("Done.", "Checking.", ())
    assert round_.native == tuple(output)


def test_sealed_reasoning_is_taken_from_the_finished_item():
    events = [
        {"type": f"response.output_item.{stage}", "item": {"type": "reasoning", "encrypted_content": stage}}
        for stage in ("added", "done")
    ]
    round_ = read(request("openai"), sse(*events, {"type": "response.completed", "response": {}}))[0]
    assert [item["encrypted_content"] for item in round_.native] == ["done"]


def test_openais_input_count_already_includes_the_cache():
    usage = {"input_tokens": 100, "input_tokens_details": {"cached_tokens": 60, "cache_write_tokens": 30}}
    assert read_whole(request("openai"), {"output": [], "usage": usage}).usage == Usage(100, 60, 30)


def test_anthropics_last_usage_replaces_its_first_and_a_call_may_have_no_arguments():
    data = sse(
        {"type": "message_start", "message": {"usage": {"input_tokens": 1, "cache_read_input_tokens": 60}}},
        {"type": "content_block_start", "index": 0, "content_block": USE},
        {"type": "content_block_delta", "index": 0, "delta": {"type": "input_json_delta", "partial_json": ""}},
        {"type": "message_delta", "delta": {"stop_reason": "tool_use"},
         "usage": {"input_tokens": 10, "cache_read_input_tokens": None, "cache_creation_input_tokens": 30}},
    )  # fmt: skip
    round_ = read(request("anthropic"), data, sse({"type": "message_stop"}))[0]
    assert (round_.usage, round_.calls[0].arguments) == (Usage(100, 60, 30), "{}")
    with pytest.raises(Failure, match="stopped before its end"):
        read(request("anthropic"), data, sse("[DONE]"))


@pytest.mark.parametrize(
    ("host", "document"),
    [
        ("openai", {"output": [CALL], "status": "incomplete", "incomplete_details": {"reason": "max_output_tokens"}}),
        ("anthropic", {"content": [USE], "stop_reason": "max_tokens"}),
        ("anthropic", {"content": [USE], "stop_reason": "model_context_window_exceeded"}),
    ],
)  # fmt: skip
def test_a_cut_off_answer_runs_none_of_its_calls(host, document):
    round_ = read_whole(request(host), document)
    assert (round_.stop, round_.calls) == (Stop.LENGTH, ())


@pytest.mark.parametrize(
    ("host", "document", "cause"),
    [
        ("openai", {"output": [], "status": "incomplete", "incomplete_details": {"reason": "content_filter"}}, "refusal"),
        ("openai", {"output": [{"type": "message", "content": [{"type": "refusal", "refusal": "No."}]}]}, "refusal"),
        ("openai", {"output": [], "status": "failed", "error": {"code": "server_error"}}, "server"),
        ("anthropic", {"content": [], "stop_reason": "refusal", "stop_details": None}, "refusal"),
        ("anthropic", {"content": [USE], "stop_reason": "schema_enforcement_failed"}, "server"),
    ],
)  # fmt: skip
def test_a_200_can_be_a_failure(host, document, cause):
    with pytest.raises(Failure) as raised:
        read_whole(request(host), document)
    assert raised.value.cause == cause


def test_a_managed_session_is_done_only_when_it_goes_idle_after_its_task():
    said = {"type": "agent.message", "content": [{"type": "text", "text": "Found."}, {"type": "text"}, None]}
    retrying = {"type": "session.error", "error": {"message": "Retrying"}}
    assert managed.result([idle("end_turn"), TASK, retrying, said]) is None
    assert managed.result([TASK, said, idle("end_turn")]) == "Found."


@pytest.mark.parametrize(
    ("ending", "cause"),
    [(idle("budget_reached"), Cause.QUOTA), (idle("refusal"), Cause.REFUSAL), (idle("retries_exhausted"), Cause.SERVER),
     ({"type": "session.status_terminated"}, Cause.SERVER)],
)  # fmt: skip
def test_a_managed_session_that_ends_otherwise_has_failed(ending, cause):
    with pytest.raises(Failure) as raised:
        managed.result([TASK, ending])
    assert raised.value.cause is cause


def test_a_model_list_gives_windows_capabilities_and_the_next_page():
    blind = {
        "id": "claude-a",
        "max_input_tokens": 5000,
        "capabilities": {"image_input": {"supported": False}},
    }
    rows = [None, {"id": 3}, blind, {"id": "claude-b", "lifecycle": "retired"}]
    (model,), after = listings.read_page("anthropic", {"data": rows, "has_more": True})
    assert (model.id, model.context_tokens, after) == ("claude-a", 5000, "claude-b")
    assert "vision" not in model.roles
