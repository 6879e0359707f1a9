"""A write that waits for the next one is neither reordered nor lost."""

import asyncio
from contextlib import closing

from nimbus.store import state
from nimbus.store.db import Database


def test_it_is_stored_before_the_write_that_follows_or_else_by_itself(tmp_path):
    async def scenario():
        with closing(Database(tmp_path / "nimbus.db")) as db:
            first = asyncio.create_task(db.write_with_next(lambda tx: state.put(tx, 1, "key", "first")))
            await asyncio.sleep(0)
            assert await db.write(lambda tx: state.get(tx, 1, "key")) == "first"
            await first
            await db.write_with_next(lambda tx: state.put(tx, 1, "key", "alone"))
            assert state.get(db.read, 1, "key") == "alone"

    asyncio.run(scenario())
