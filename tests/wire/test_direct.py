"""Our own connections to providers, against raw sockets on both event loops."""

import asyncio
import gzip
import ssl
from contextlib import aclosing, asynccontextmanager, closing, suppress

import httpx2
import pytest
from kit.loopback import Loopback
from kit.tls import secure

from nimbus.providers.direct import Direct

pytestmark = pytest.mark.anyio
OK = b"HTTP/1.1 200 OK\r\n"
SIZED = OK + b"Content-Length: 5\r\n\r\nhello"
CHUNKED = OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n"
PACKED = gzip.compress(b"hello", mtime=0)
CLOSE = None


@pytest.fixture(params=[False, True], ids=["asyncio", "uvloop"])
def anyio_backend(request):
    return "asyncio", {"use_uvloop": request.param}


async def fetch(direct, url, **given):
    async with aclosing(await direct.send(httpx2.Request("GET", url, **given), 30)) as response:
        return await response.aread()


@asynccontextmanager
async def serving(*pieces):
    """Yields a function that fetches, and the server's ends of the connections."""
    connections = []

    async def answer(reader, writer):
        connections.append((reader, writer))
        with closing(writer), suppress(asyncio.IncompleteReadError, ConnectionError):
            while await reader.readuntil(b"\r\n\r\n"):
                for piece in pieces:
                    if piece is CLOSE:
                        return
                    writer.write(piece)
                    await writer.drain()
                    await asyncio.sleep(0)

    with closing(await asyncio.start_server(answer, "127.0.0.1", 0)) as server, closing(Direct()) as direct:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/"
        yield lambda **given: fetch(direct, url, **given), connections


async def hung_up(reader):
    async with asyncio.timeout(30):
        while not (reader.at_eof() or reader.exception()):
            await asyncio.sleep(0.01)


@pytest.mark.parametrize("bytewise", [False, True])
@pytest.mark.parametrize(
    "answer",
    [
        SIZED,
        CHUNKED + b"0\r\n\r\n",
        CHUNKED + b"0\r\nX-Trailer: 1\r\n\r\n",
        b"HTTP/1.1 103 Early Hints\r\nContent-Encoding: gzip\r\n\r\n" + SIZED,
        OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%s" % (len(PACKED), PACKED),
    ],
)
async def test_each_framing_reads_the_same_on_one_connection(answer, bytewise):
    async with serving(*([bytes([b]) for b in answer] if bytewise else [answer])) as (get, connections):
        assert [await get(), await get(), len(connections)] == [b"hello", b"hello", 1]


@pytest.mark.parametrize(
    "pieces",
    [
        [OK + b"\r\nhel", b"lo", CLOSE],
        [SIZED.replace(OK, OK + b"Connection: close\r\n")],
        [SIZED + SIZED.replace(b"hello", b"stale")],
    ],
)
async def test_a_spent_connection_is_not_used_again(pieces):
    async with serving(*pieces) as (get, connections):
        assert [await get(), await get(), len(connections)] == [b"hello", b"hello", 2]


async def test_what_comes_while_idle_is_no_answer():
    async with serving(SIZED) as (get, connections):
        await get()
        ((reader, writer),) = connections
        writer.write(b"HTTP/1.1 408 Request Timeout\r\nContent-Length: 0\r\n\r\n")
        await hung_up(reader)
        assert await get() == b"hello"


@pytest.mark.parametrize(
    "pieces",
    [[CLOSE], [SIZED[:-1], CLOSE], [CHUNKED, CLOSE], [b"SSH-2.0\r\n"], [OK + b"X: " + b"a" * (4 << 20)]],
    ids=["nothing", "short", "unfinished", "not http", "endless header"],
)
async def test_a_broken_answer_is_an_error(pieces):
    async with serving(*pieces) as (get, _):
        with pytest.raises(httpx2.TransportError):
            await get()


async def test_giving_up_closes_the_connection_so_that_the_host_stops_writing():
    async with serving(CHUNKED) as (get, connections):
        waiting = asyncio.create_task(get())
        while not connections:
            await asyncio.sleep(0.01)
        waiting.cancel()
        await hung_up(connections[0][0])
        await asyncio.wait([waiting])
        assert waiting.cancelled()


async def test_a_header_cannot_begin_another():
    async with serving(SIZED) as (get, connections):
        with pytest.raises(httpx2.LocalProtocolError):
            await get(headers={"x-name": "a\r\nx-other: b"})
        assert connections == []


@pytest.mark.parametrize(
    ("name", "trusted"), [("localhost", True), ("localhost", False), ("other.test", True)]
)
async def test_tls_needs_a_trusted_certificate_of_the_right_name(tmp_path, monkeypatch, name, trusted):
    monkeypatch.delenv("SSL_CERT_DIR", raising=False)
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "own.pem") if trusted else "")
    server, large = Loopback(lambda http: http.send(200, http.raw)), b"x" * (3 << 20)
    with closing(server), closing(Direct()) as direct:
        secure(server, name, tmp_path / "own.pem")
        url = f"https://localhost:{server.server_port}"
        if trusted and name == "localhost":
            assert [await fetch(direct, url, content=body) == body for body in (large, b"again")] == [
                True,
                True,
            ]
        else:
            with pytest.raises(ssl.SSLCertVerificationError):
                await fetch(direct, url)
