import pytest

from simulation.world import World


@pytest.fixture
def world(tmp_path):
    world = World(tmp_path)
    yield world
    print(*world.story[-60:], sep="\n")
