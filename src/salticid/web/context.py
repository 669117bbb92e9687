"""All that the requests of one server share."""

import secrets
from collections.abc import Callable
from dataclasses import dataclass
from threading import Event, Lock
from typing import Annotated, TypeVar, cast

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPBearer

from salticid.api.browsing import CollectionReader
from salticid.api.collection import Collection
from salticid.api.crawl_spec import ServerSettings
from salticid.api.user_search import UserSearch
from salticid.store.accounts import Account, Accounts
from salticid.store.history import LOCAL_USER
from salticid.types import AuditReport, GraphReport
from salticid.web.crawls import CrawlManager
from salticid.web.security import LoginThrottle, ServerAddress

LARGEST_ID = 2**53
ROWS = 50
"""Of a list, on one page."""


Id = Annotated[int, Path(ge=0, le=LARGEST_ID)]
OptionalId = Annotated[int | None, Query(ge=0, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=1000, description="At most so many.")]
Offset = Annotated[int, Query(ge=0, le=LARGEST_ID, description="Skip so many.")]


_Report = TypeVar("_Report")


class _ReportCache:
    def __init__(self, collection: Collection, house: ServerSettings) -> None:
        self._collection = collection
        self._blocklist = house.options.get("blocklist")
        self._kept: dict[str, tuple[object, object]] = {}
        self._lock = Lock()

    def audit(self) -> AuditReport:
        return self._made("audit", lambda: self._collection.audit(blocklist=self._blocklist))

    def graph(self) -> GraphReport:
        return self._made("graph", self._collection.graph)

    def _made(self, name: str, make: Callable[[], _Report]) -> _Report:
        # One at a time, so that reloading a slow page does not begin the work again.
        with self._lock:
            edition = CollectionReader(self._collection.path).revision()
            if name not in self._kept or self._kept[name][0] != edition:
                self._kept[name] = edition, make()
            return cast(_Report, self._kept[name][1])


class AppState:
    def __init__(self, collection: Collection, reach: ServerAddress, house: ServerSettings) -> None:
        self.collection = collection
        self.reach = reach
        self.house = house
        self.browser = CollectionReader(collection.path)
        self.accounts = Accounts(collection.path)
        self.crawler = CrawlManager(collection, house)
        self.live_searches: set[Event] = set()
        """What stops each one that is running."""
        self.reports = _ReportCache(collection, house)
        self.throttle = LoginThrottle()
        # Only the terminal shows it, so that the first stranger to come cannot become the owner.
        self.owner_key = secrets.token_urlsafe(16)
        # Cookies ignore ports, and one machine may serve several collections.
        self.cookie = f"salticid-{reach.port}"

    def needs_owner(self) -> bool:
        return self.reach.is_shared and self.accounts.owner() is None

    def takes_registrations(self) -> bool:
        return not self.reach.is_shared or (
            not self.needs_owner() and self.accounts.is_registration_open()
        )


# It only tells the OpenAPI document about tokens.
_bearer = HTTPBearer(auto_error=False, description="The token from `POST /api/session`.")


@dataclass(frozen=True)
class RequestContext:
    request: Request
    site: AppState
    account: Account | None = None
    token: str = ""

    @property
    def reader(self) -> UserSearch:
        return UserSearch(self.site.collection, self.account.id if self.account else LOCAL_USER)

    @property
    def is_admitted(self) -> bool:
        return self.account is not None or not self.site.reach.is_shared

    @property
    def may_manage(self) -> bool:
        """Whether they may crawl and mark pages. On their own machine, anyone may."""
        return not self.site.reach.is_shared or bool(self.account and self.account.is_owner)

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""


def identify(request: Request) -> RequestContext:
    site: AppState = request.app.state.site
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    is_bearer = scheme.lower() == "bearer"
    token = given if is_bearer else request.cookies.get(site.cookie, "")
    account = site.accounts.by_token(token) if token else None
    if is_bearer and account is None:
        raise HTTPException(401, "this token is wrong or has expired; sign in again")
    return RequestContext(request, site, account, token)


Anyone = Annotated[RequestContext, Depends(identify)]


async def authorized(visit: Anyone, _: Annotated[object, Depends(_bearer)]) -> RequestContext:
    if not visit.is_admitted:
        raise HTTPException(401, "sign in first")
    return visit


Authorized = Annotated[RequestContext, Depends(authorized)]


async def _signed_in(visit: Authorized) -> Account:
    if visit.account is None:
        raise HTTPException(401, "sign in first")
    return visit.account


async def _managing(visit: Authorized) -> RequestContext:
    if not visit.may_manage:
        raise HTTPException(403, "only the owner may crawl, search live or mark pages")
    return visit


SignedIn = Annotated[Account, Depends(_signed_in)]
Manager = Annotated[RequestContext, Depends(_managing)]
