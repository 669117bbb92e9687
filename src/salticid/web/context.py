"""What a route is given: the server's shared state, and who is asking.

A route takes one of `Anyone`, `Authorized`, `SignedIn` and `Manager`, which check its access.
"""

import secrets
from dataclasses import dataclass
from functools import lru_cache
from threading import Event, Lock
from typing import Annotated

from fastapi import Depends, HTTPException, Path, Query, Request
from fastapi.security import HTTPBearer

from salticid.api.browsing import CollectionReader
from salticid.api.collection import Collection
from salticid.api.crawl_spec import ServerSettings
from salticid.api.user_search import UserSearch
from salticid.store.accounts import Account, Accounts
from salticid.store.history import LOCAL_USER
from salticid.types import AuditReport, GraphReport, QaRecord
from salticid.web.crawls import CrawlManager
from salticid.web.security import LoginThrottle, ServerAddress

_LARGEST_ID = 2**53
ROWS = 50
"""How many rows of a list one page shows."""

# Parameters of several routes, bounded so that any value fits the database.
Id = Annotated[int, Path(ge=0, le=_LARGEST_ID)]
OptionalId = Annotated[int | None, Query(ge=0, le=_LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=1000, description="At most so many.")]
Offset = Annotated[int, Query(ge=0, le=_LARGEST_ID, description="Skip so many.")]

# It only tells the OpenAPI document about tokens.
_bearer = HTTPBearer(auto_error=False, description="The token from `POST /api/session`.")


class _ReportCache:
    """The reports that read the whole collection, kept until the collection changes."""

    def __init__(self, collection: Collection, settings: ServerSettings) -> None:
        blocklist = settings.options.get("blocklist")
        self._revision = CollectionReader(collection.path).revision
        self._audit = lru_cache(1)(lambda _revision: collection.audit(blocklist=blocklist))
        self._graph = lru_cache(1)(lambda _revision: collection.graph())
        self._questions = lru_cache(1)(lambda _revision: list(collection.records("qa")))
        # One at a time, so that reloading a slow page does not begin the work again.
        self._lock = Lock()

    def audit(self) -> AuditReport:
        with self._lock:
            return self._audit(self._revision())

    def graph(self) -> GraphReport:
        with self._lock:
            return self._graph(self._revision())

    def questions(self) -> list[QaRecord]:
        with self._lock:
            return self._questions(self._revision())


class AppState:
    """What all the requests of one server share."""

    def __init__(
        self, collection: Collection, address: ServerAddress, settings: ServerSettings
    ) -> None:
        self.collection = collection
        self.address = address
        self.settings = settings
        self.reader = CollectionReader(collection.path)
        self.accounts = Accounts(collection.path)
        self.crawls = CrawlManager(collection, settings)
        self.live_searches: set[Event] = set()
        """The stop event of each live search that is running."""
        self.reports = _ReportCache(collection, settings)
        self.throttle = LoginThrottle()
        # Only the terminal shows it, so that the first stranger to come cannot become the owner.
        self.owner_key = secrets.token_urlsafe(16)
        # Cookies ignore ports, and one machine may serve several collections.
        self.cookie = f"salticid-{address.port}"

    def needs_owner(self) -> bool:
        return self.address.is_shared and self.accounts.owner() is None

    def allows_registration(self) -> bool:
        if not self.address.is_shared:
            return True
        return not self.needs_owner() and self.accounts.is_registration_open()


@dataclass(frozen=True)
class RequestContext:
    """One request, and the account that made it, if any."""

    request: Request
    app: AppState
    account: Account | None = None
    token: str = ""

    @property
    def user(self) -> UserSearch:
        """The searches and history of the account, or else of the local user."""
        return UserSearch(self.app.collection, self.account.id if self.account else LOCAL_USER)

    @property
    def is_authorized(self) -> bool:
        return self.account is not None or not self.app.address.is_shared

    @property
    def may_manage(self) -> bool:
        """Whether the user may crawl and mark pages. On a private server, anyone may."""
        return not self.app.address.is_shared or bool(self.account and self.account.is_owner)

    @property
    def client_ip(self) -> str:
        return self.request.client.host if self.request.client else ""


def identify(request: Request) -> RequestContext:
    """Find the account by the request's bearer token or cookie."""
    app: AppState = request.app.state.salticid
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    is_bearer = scheme.lower() == "bearer"
    token = given if is_bearer else request.cookies.get(app.cookie, "")
    account = app.accounts.by_token(token) if token else None
    if is_bearer and account is None:
        raise HTTPException(401, "this token is wrong or has expired; sign in again")
    return RequestContext(request, app, account, token)


Anyone = Annotated[RequestContext, Depends(identify)]


async def authorized(ctx: Anyone, _: Annotated[object, Depends(_bearer)]) -> RequestContext:
    if not ctx.is_authorized:
        raise HTTPException(401, "sign in first")
    return ctx


Authorized = Annotated[RequestContext, Depends(authorized)]


async def _signed_in(ctx: Authorized) -> Account:
    if ctx.account is None:
        raise HTTPException(401, "sign in first")
    return ctx.account


async def _manager(ctx: Authorized) -> RequestContext:
    if not ctx.may_manage:
        raise HTTPException(403, "only the owner may crawl, search live or mark pages")
    return ctx


SignedIn = Annotated[Account, Depends(_signed_in)]
Manager = Annotated[RequestContext, Depends(_manager)]
