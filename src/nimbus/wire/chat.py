"""Requests to chat completions: Mistral, Z.ai, the router and any OpenAI-style server."""

from collections.abc import Iterator

from nimbus.core.hosts import Dialect, Host
from nimbus.core.transcript import FINISH, Json
from nimbus.wire import chat_reader
from nimbus.wire.channel import Channel, Choice, output_limit
from nimbus.wire.documents import encode
from nimbus.wire.exchange import Quirk
from nimbus.wire.reading import Wire
from nimbus.wire.replay import Said, Told, conversation, data_url

_CHOICES: dict[Choice, str | Json] = {
    Choice.NONE: "none",
    Choice.ANY: "required",
    Choice.FINISH: {"type": "function", "function": {"name": FINISH}},
}


def body(channel: Channel) -> Json:
    request, host = channel.request, channel.request.host
    renamed = Quirk.COMPLETION_TOKENS in request.quirks
    fields: Json = {
        "model": _model(host),
        "messages": _messages(channel),
        "max_completion_tokens" if renamed else channel.profile.limit_field: output_limit(request),
        "stream": True,
    }
    if channel.profile.asks_for_usage and Quirk.NO_STREAM_USAGE not in request.quirks:
        fields["stream_options"] = {"include_usage": True}
    if channel.tools:
        fields["tools"] = [{"type": "function", "function": channel.function(t)} for t in channel.tools]
        if channel.choice is not Choice.AUTO:
            fields["tool_choice"] = _CHOICES[channel.choice]
    if channel.schema:
        fields["response_format"] = response_format(channel)
    if channel.effort:
        fields["reasoning_effort"] = channel.effort
    if request.cache_key and host.dialect is Dialect.MISTRAL:
        fields["prompt_cache_key"] = request.cache_key
    return fields


def response_format(channel: Channel) -> Json:
    if not channel.profile.takes_schema:
        return {"type": "json_object"}
    form = {"name": FINISH, "schema": channel.schema, "strict": not channel.inline}
    return {"type": "json_schema", "json_schema": form}


def user_message(told: Told) -> Json:
    if not told.images:
        return {"role": "user", "content": told.text}
    text: list[Json] = [{"type": "text", "text": told.text}] if told.text else []
    pictures = [{"type": "image_url", "image_url": {"url": data_url(image)}} for image in told.images]
    return {"role": "user", "content": [*text, *pictures]}


def _model(host: Host) -> str:
    return host.model.partition("/")[2] if host.dialect is Dialect.ROUTER else host.model


def _messages(channel: Channel) -> list[Json]:
    system = channel.request.transcript.prompt.system
    messages: list[Json] = [{"role": "system", "content": system}] if system else []
    for step in _with_result_images(conversation(channel)):
        if isinstance(step, Said):
            messages.append(_assistant_message(step))
            messages += [{"role": "tool", "tool_call_id": e.id, "content": e.result} for e in step.exchanges]
        elif (
            messages
            and messages[-1]["role"] == "tool"
            and not (channel.profile.user_after_tool or step.images)
        ):
            messages[-1]["content"] += f"\n\n{step.text}"
        else:
            messages.append(user_message(step))
    return messages


def _with_result_images(steps: list[Told | Said]) -> Iterator[Told | Said]:
    """A tool message holds only text, so its images follow in the user's role."""
    waiting = Told("")
    for step in steps:
        if isinstance(step, Told):
            waiting = Told(step.text, waiting.images + step.images)
            continue
        if waiting.text or waiting.images:
            yield waiting
        yield step
        waiting = Told("", tuple(image for exchange in step.exchanges for image in exchange.images))
    if waiting.text or waiting.images:
        yield waiting


def _assistant_message(said: Said) -> Json:
    own = said.native[0] if said.native else {}
    message: Json = {"role": "assistant", "content": said.text} | own
    own_calls = {call["id"]: call for call in message.pop("tool_calls", ())}
    if said.exchanges:
        message["tool_calls"] = [
            own_calls.get(e.id, {})
            | {"id": e.id, "type": "function", "function": {"name": e.name, "arguments": encode(e.arguments)}}
            for e in said.exchanges
        ]
    return message


WIRE = Wire(
    "/chat/completions", body, chat_reader.Chunks, chat_reader.read, chat_reader.usage_of, ends_on_done=True
)
