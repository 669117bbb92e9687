"""Who is asking. A route takes one of `Anyone`, `Visitor`, `SignedIn` and `Manager`."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, HTTPException, Request
from fastapi.security import HTTPBearer

from salticid.api.reader import Reader
from salticid.store.accounts import LOCAL
from salticid.store.members import Member
from salticid.web.site import Site

# It only tells the OpenAPI document about tokens.
_bearer = HTTPBearer(auto_error=False, description="The token from `POST /api/session`.")


@dataclass(frozen=True)
class Visit:
    request: Request
    site: Site
    member: Member | None = None
    token: str = ""

    @property
    def reader(self) -> Reader:
        return Reader(self.site.collection, self.member.id if self.member else LOCAL)

    @property
    def is_admitted(self) -> bool:
        return self.member is not None or not self.site.reach.is_shared

    @property
    def may_manage(self) -> bool:
        """Whether they may crawl and mark pages. On their own machine, anyone may."""
        return not self.site.reach.is_shared or bool(self.member and self.member.is_owner)

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""


def identify(request: Request) -> Visit:
    site: Site = request.app.state.site
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    is_bearer = scheme.lower() == "bearer"
    token = given if is_bearer else request.cookies.get(site.cookie, "")
    member = site.membership.in_session(token) if token else None
    if is_bearer and member is None:
        raise HTTPException(401, "this token is wrong or has expired; sign in again")
    return Visit(request, site, member, token)


Anyone = Annotated[Visit, Depends(identify)]


async def admitted(visit: Anyone, _: Annotated[object, Depends(_bearer)]) -> Visit:
    if not visit.is_admitted:
        raise HTTPException(401, "sign in first")
    return visit


Visitor = Annotated[Visit, Depends(admitted)]


async def _signed_in(visit: Visitor) -> Member:
    if visit.member is None:
        raise HTTPException(401, "sign in first")
    return visit.member


async def _managing(visit: Visitor) -> Visit:
    if not visit.may_manage:
        raise HTTPException(403, "only the owner may crawl, search live or mark pages")
    return visit


SignedIn = Annotated[Member, Depends(_signed_in)]
Manager = Annotated[Visit, Depends(_managing)]
