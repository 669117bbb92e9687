import asyncio

from loopback import Reply

from salticid.core import limits
from salticid.core.fetch import Job
from salticid.core.settings import HttpSettings
from salticid.net.client import Client


def test_large_bodies_take_turns_and_small_ones_pass_them(web, monkeypatch):
    size = 2 * limits.LARGE_BYTES
    monkeypatch.setattr(limits, "HELD_BYTES", 2 * size)
    web.routes = {"/large": Reply(b"x" * size), "/small": Reply("x")}

    async def run():
        client, held, may_finish = Client(HttpSettings()), asyncio.Queue(), asyncio.Event()

        async def job(path):
            response = await client.fetch(Job(0, web.url(path), trusted=True))
            held.put_nowait(len(response.body))
            await may_finish.wait()

        async with asyncio.timeout(60), asyncio.TaskGroup() as jobs:
            for _ in range(6):
                jobs.create_task(job("/large"))
            assert [await held.get(), await held.get()] == [size, size]
            jobs.create_task(job("/small"))
            assert await held.get() == 1
            await asyncio.sleep(0.3)
            assert held.empty()
            may_finish.set()
        await client.close()
        assert [held.get_nowait() for _ in range(4)] == [size] * 4

    asyncio.run(run())
