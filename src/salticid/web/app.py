"""The application: its routes behind the guard."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

from fastapi import Depends, FastAPI
from fastapi.concurrency import run_in_threadpool
from fastapi.staticfiles import StaticFiles
from pydantic import BaseModel

from salticid.core.version import __version__
from salticid.web.errors import handle_errors
from salticid.web.guard import Guard
from salticid.web.routes import FOR_ANYONE, FOR_VISITORS
from salticid.web.site import Site
from salticid.web.visit import admitted

_LARGEST_BODY = 1_000_000


class Problem(BaseModel):
    detail: str


_PROBLEMS: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": Problem, "description": "What is wrong, in one line."}
}


def create_app(site: Site) -> FastAPI:
    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        await run_in_threadpool(site.crawler.close)

    app = FastAPI(
        title="salticid",
        version=__version__,
        openapi_url="/api/openapi.json",
        docs_url=None,  # FastAPI's own pages load scripts from elsewhere
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        max_body_size=_LARGEST_BODY,
        telemetry={"auto_configure": False},  # queries stay on this machine
        lifespan=lifespan,
    )
    app.state.site = site
    app.add_middleware(Guard, reach=site.reach)
    handle_errors(app)
    app.mount("/static", StaticFiles(packages=[("salticid.web", "static")]))
    for modules, checks in ((FOR_VISITORS, [Depends(admitted)]), (FOR_ANYONE, [])):
        for module in modules:
            app.include_router(module.pages, dependencies=checks, include_in_schema=False)
            app.include_router(module.api, dependencies=checks, prefix="/api", responses=_PROBLEMS)
    return app
