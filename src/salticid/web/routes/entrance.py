"""Registering, signing in and signing out."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from salticid.api.membership import LONGEST_NAME, SESSION_SECONDS, SHORTEST_PASSWORD, plain_name
from salticid.api.reader import Reader
from salticid.store.members import Member
from salticid.web.errors import EXPECTED, explain
from salticid.web.rendering import go_to, show
from salticid.web.visit import Anyone, Visit

pages = APIRouter()
api = APIRouter(tags=["Accounts"])


Password = Annotated[str, Field(max_length=1000)]


class Credentials(BaseModel):
    name: str = Field(default="", max_length=LONGEST_NAME)
    password: Password = ""


class Registration(Credentials):
    profession: str = Field(default="", description="In any words.")
    key: str = Field(
        default="", description="For a shared server's first account: what `serve` printed."
    )


class Session(BaseModel):
    token: str = Field(description="Send it as `Authorization: Bearer …`. It lasts 30 days.")


@api.post("/accounts", status_code=201)
def register(visit: Anyone, asked: Registration) -> Session:
    """Make an account, and sign in. The first one is the owner's."""
    site = visit.site
    if not _may_register(visit, asked.key):
        raise HTTPException(403, "registration is closed; ask the owner to open it")
    site.throttle.admit(visit.address, _folded(asked.name))
    member = site.membership.register(asked.name, asked.password)
    Reader(site.collection, member.id).set_profession(asked.profession)
    return Session(token=site.membership.begin_session(member))


@api.post("/session", status_code=201)
def sign_in(visit: Anyone, asked: Credentials) -> Session:
    """Sign in. After five failures for a name, an address waits up to 15 minutes."""
    member = verified(visit, asked.name, asked.password)
    return Session(token=visit.site.membership.begin_session(member))


@api.delete("/session", status_code=204)
def sign_out(visit: Anyone) -> None:
    """End the session whose token is sent."""
    if visit.member:
        visit.site.membership.end_session(visit.token)


def verified(visit: Visit, name: str, password: str) -> Member:
    visit.site.throttle.admit(visit.address, _folded(name))
    member = visit.site.membership.verify(name, password)
    if member is None:
        raise HTTPException(403, "the name or the password is wrong")
    visit.site.throttle.forgive(visit.address, _folded(name))
    return member


def enter(visit: Visit, session: Session, path: str) -> Response:
    response = go_to(path)
    is_secure = visit.request.url.scheme == "https"
    response.set_cookie(
        visit.site.cookie, session.token, SESSION_SECONDS, httponly=True, secure=is_secure
    )
    return response


@pages.get("/register")
def registration_page(visit: Anyone, key: str = "") -> Response:
    return _registration_page(visit, Registration(key=key))


@pages.post("/register")
def register_from_form(visit: Anyone, typed: Annotated[Registration, Form()]) -> Response:
    try:
        return enter(visit, register(visit, typed), "/")
    except EXPECTED as error:
        return _registration_page(visit, typed, *explain(error))


@pages.get("/sign-in")
def sign_in_page(visit: Anyone) -> Response:
    return show(visit, "sign_in.html", name="", error=None)


@pages.post("/sign-in")
def sign_in_from_form(
    visit: Anyone, typed: Annotated[Credentials, Form()], next: str = "/"
) -> Response:
    is_own_path = next.startswith("/") and next[1:2] not in ("/", "\\") and next.isprintable()
    try:
        return enter(visit, sign_in(visit, typed), next if is_own_path else "/")
    except EXPECTED as error:
        status, message = explain(error)
        return show(visit, "sign_in.html", status, name=typed.name, error=message)


@pages.post("/sign-out")
def sign_out_from_form(visit: Anyone) -> Response:
    sign_out(visit)
    response = go_to("/")
    response.delete_cookie(visit.site.cookie)
    return response


def _registration_page(
    visit: Visit, typed: Registration, status: int = 200, error: str | None = None
) -> Response:
    return show(
        visit,
        "register.html",
        status,
        typed=typed,
        error=error,
        is_open=_may_register(visit, typed.key),
        longest=LONGEST_NAME,
        shortest=SHORTEST_PASSWORD,
    )


def _may_register(visit: Visit, key: str) -> bool:
    if visit.site.needs_owner():
        return secrets.compare_digest(key.encode(), visit.site.owner_key.encode())
    return visit.site.takes_registrations()


def _folded(name: str) -> str:
    return plain_name(name).casefold()
