import subprocess
import sys

import pytest
from kit.processes import gone

SERVER = """
import asyncio, os, sys
from nimbus.children.tether import tethered

async def main():
    async with tethered() as tether:
        env = os.environ | tether.mark
        child = await asyncio.create_subprocess_exec("sh", "-c", sys.argv[1], env=env, start_new_session=True)
        tether.hold(child.pid)
        print(child.pid, flush=True)
        await asyncio.sleep(60)

asyncio.run(main())
"""
SLEEPER = "sh -c 'echo $$; exec sleep 60'"
ON_LINUX = pytest.mark.skipif(sys.platform != "linux", reason="it is found through /proc")


@pytest.mark.parametrize(
    "command",
    [
        f"{SLEEPER} & wait",
        f"trap '' TERM; {SLEEPER} & wait",
        f"env -i {SLEEPER} & wait",
        pytest.param(f"setsid {SLEEPER} &", marks=ON_LINUX),
    ],
)
def test_nothing_outlives_a_killed_server(command):
    with subprocess.Popen([sys.executable, "-c", SERVER, command], stdout=subprocess.PIPE) as server:
        pids = [int(server.stdout.readline()) for _ in range(2)]
        server.kill()
    assert [gone(pid) for pid in pids] == [True, True]
