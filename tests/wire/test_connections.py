"""What a connection can do to an answer."""

import asyncio
import ssl
from dataclasses import replace

import httpx2
import pytest
from kit.loopback import Loopback
from simulation.virtual_time import VirtualLoop
from wire.talk import READERS, STREAM, TURN, delta, request, sse, stream_for

from nimbus.core.failures import Cause, Failure
from nimbus.core.transcript import FINISH
from nimbus.providers.transport import LINGER_SECONDS, Transport

pytestmark = pytest.mark.anyio
FAULTS = [None, httpx2.ReadError("reset"), ssl.SSLError("bad record mac")]  # None: it stays open


def ask(asked, sent, fault, status=200):
    """The round, and the seconds that it took on a virtual clock."""

    async def body():
        yield sent
        if fault:
            raise fault
        await asyncio.Event().wait()

    served = httpx2.MockTransport(lambda _: httpx2.Response(status, content=body(), headers=STREAM))
    loop, transport = VirtualLoop(), Transport(httpx2.AsyncClient(transport=served))
    try:
        began = loop.time()
        return loop.run_until_complete(transport.ask(asked, 600, lambda _: None)), loop.time() - began
    finally:
        loop.close()


@pytest.mark.parametrize("fault", FAULTS, ids=repr)
@pytest.mark.parametrize(("host", "mode"), READERS)
def test_a_whole_answer_is_kept_though_its_connection_does_not_end_cleanly(host, mode, fault):
    asked = request(host, mode)
    round_, seconds = ask(asked, stream_for(asked, TURN), fault)
    assert round_.text == TURN and seconds == pytest.approx(0 if fault else LINGER_SECONDS, abs=0.1)


@pytest.mark.parametrize("fault", FAULTS, ids=repr)
def test_half_an_answer_is_a_failure_that_keeps_what_was_said(fault):
    call = {"index": 0, "id": "a", "function": {"name": FINISH, "arguments": '{"reply": "Hel'}}
    with pytest.raises(Failure) as failed:
        ask(request("custom"), sse(delta(reasoning="Hmm."), delta(tool_calls=[call])), fault)
    assert failed.value.cause is (Cause.NETWORK if fault else Cause.TIMEOUT)
    assert failed.value.partial == 'Hmm.\n\n{"reply": "Hel'


@pytest.mark.parametrize("fault", FAULTS, ids=repr)
def test_a_refusal_whose_body_is_cut_still_means_what_its_status_says(fault):
    with pytest.raises(Failure) as failed:
        ask(request("custom"), b'{"error": ', fault, status=401)
    assert failed.value.cause is Cause.AUTH


@pytest.fixture
def proxy(monkeypatch):
    def use(url):
        for name in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name.upper(), raising=False)
            monkeypatch.setenv(name, "" if name == "no_proxy" else url)

    return use


async def answerer(server):
    host, transport = replace(request("custom").host, url=server.url), Transport()
    try:
        return await transport.call(host, "GET", f"{server.url}/models")
    finally:
        await transport.aclose()
        server.close()


async def test_a_key_for_this_machine_does_not_go_through_the_proxy(proxy):
    between = Loopback(lambda http: http.send(200, "the proxy"))
    proxy(between.url)
    try:
        assert await answerer(Loopback(lambda http: http.send(200, "the server"))) == "the server"
    finally:
        between.close()


async def test_a_proxy_setting_that_cannot_be_used_is_named_and_not_quoted(proxy):
    proxy("gopher://sam:swordfish@127.0.0.1")
    with pytest.raises(Failure, match="proxy") as failed:
        Transport().client()
    assert "swordfish" not in str(failed.value)
    assert await answerer(Loopback(lambda http: http.send(200, "the server"))) == "the server"
