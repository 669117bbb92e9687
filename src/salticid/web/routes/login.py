"""Registering, signing in and signing out."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from salticid.api.user_search import UserSearch
from salticid.store.accounts import (
    LONGEST_NAME,
    SESSION_SECONDS,
    SHORTEST_PASSWORD,
    Account,
    name_key,
)
from salticid.web.context import Anyone, RequestContext
from salticid.web.errors import EXPECTED, explain
from salticid.web.rendering import html_response, redirect

pages = APIRouter()
api = APIRouter(tags=["Accounts"])


Password = Annotated[str, Field(max_length=1000)]


class SignInRequest(BaseModel):
    name: str = Field(default="", max_length=LONGEST_NAME)
    password: Password = ""


class RegisterRequest(SignInRequest):
    profession: str = Field(default="", description="In any words.")
    key: str = Field(
        default="", description="For a shared server's first account: what `serve` printed."
    )


class SessionResponse(BaseModel):
    token: str = Field(description="Send it as `Authorization: Bearer …`. It lasts 30 days.")


@api.post("/accounts", status_code=201)
def register(visit: Anyone, asked: RegisterRequest) -> SessionResponse:
    """Make an account, and sign in. The first one is the owner's."""
    site = visit.site
    if not _may_register(visit, asked.key):
        raise HTTPException(403, "registration is closed; ask the owner to open it")
    site.throttle.admit(visit.address, name_key(asked.name))
    account = site.accounts.register(asked.name, asked.password)
    UserSearch(site.collection, account.id).set_profession(asked.profession)
    return SessionResponse(token=site.accounts.begin_session(account))


@api.post("/session", status_code=201)
def sign_in(visit: Anyone, asked: SignInRequest) -> SessionResponse:
    """Sign in. After five failures for a name, an address waits up to 15 minutes."""
    account = verified(visit, asked.name, asked.password)
    return SessionResponse(token=visit.site.accounts.begin_session(account))


@api.delete("/session", status_code=204)
def sign_out(visit: Anyone) -> None:
    """End the session whose token is sent."""
    if visit.account:
        visit.site.accounts.end_session(visit.token)


def verified(visit: RequestContext, name: str, password: str) -> Account:
    visit.site.throttle.admit(visit.address, name_key(name))
    account = visit.site.accounts.verify(name, password)
    if account is None:
        raise HTTPException(403, "the name or the password is wrong")
    visit.site.throttle.forgive(visit.address, name_key(name))
    return account


def redirect_with_session(visit: RequestContext, session: SessionResponse, path: str) -> Response:
    response = redirect(path)
    is_secure = visit.request.url.scheme == "https"
    response.set_cookie(
        visit.site.cookie, session.token, SESSION_SECONDS, httponly=True, secure=is_secure
    )
    return response


@pages.get("/register")
def registration_page(visit: Anyone, key: str = "") -> Response:
    return _registration_page(visit, RegisterRequest(key=key))


@pages.post("/register")
def register_from_form(visit: Anyone, typed: Annotated[RegisterRequest, Form()]) -> Response:
    try:
        return redirect_with_session(visit, register(visit, typed), "/")
    except EXPECTED as error:
        return _registration_page(visit, typed, *explain(error))


@pages.get("/sign-in")
def sign_in_page(visit: Anyone) -> Response:
    return html_response(visit, "sign_in.html", name="", error=None)


@pages.post("/sign-in")
def sign_in_from_form(
    visit: Anyone, typed: Annotated[SignInRequest, Form()], next: str = "/"
) -> Response:
    is_own_path = next.startswith("/") and next[1:2] not in ("/", "\\") and next.isprintable()
    try:
        return redirect_with_session(visit, sign_in(visit, typed), next if is_own_path else "/")
    except EXPECTED as error:
        status, message = explain(error)
        return html_response(visit, "sign_in.html", status, name=typed.name, error=message)


@pages.post("/sign-out")
def sign_out_from_form(visit: Anyone) -> Response:
    sign_out(visit)
    response = redirect("/")
    response.delete_cookie(visit.site.cookie)
    return response


def _registration_page(
    visit: RequestContext, typed: RegisterRequest, status: int = 200, error: str | None = None
) -> Response:
    return html_response(
        visit,
        "register.html",
        status,
        typed=typed,
        error=error,
        is_open=_may_register(visit, typed.key),
        longest=LONGEST_NAME,
        shortest=SHORTEST_PASSWORD,
    )


def _may_register(visit: RequestContext, key: str) -> bool:
    if visit.site.needs_owner():
        return secrets.compare_digest(key.encode(), visit.site.owner_key.encode())
    return visit.site.takes_registrations()
