"""A worker in a process of its own, which never outlives the crawl."""

import asyncio

from salticid.core.blas import one_thread
from salticid.core.fetch import Job
from salticid.engine.workers.messages import EngineChannel
from salticid.engine.workers.worker import Worker, new_event_loop, seldom_collected


async def _serve(engine: EngineChannel) -> None:
    worker = Worker(engine.receive())
    batches: asyncio.Queue[list[Job]] = asyncio.Queue()

    async def do(job: Job) -> None:
        engine.send(await worker.do(job))

    engine.listen(batches.put_nowait)
    async with asyncio.TaskGroup() as tasks:
        while True:
            for job in await batches.get():
                tasks.create_task(do(job))


if __name__ == "__main__":
    with one_thread(), seldom_collected():
        asyncio.Runner(loop_factory=new_event_loop).run(_serve(EngineChannel()))
