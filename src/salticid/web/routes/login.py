"""Registering, signing in and signing out."""

import secrets
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from salticid.api.user_search import UserSearch
from salticid.store.accounts import (
    LONGEST_NAME,
    SESSION_SECONDS,
    Account,
    name_key,
)
from salticid.web.context import Anyone, RequestContext
from salticid.web.rendering import EXPECTED_ERRORS, html_response, redirect

pages = APIRouter()
api = APIRouter(tags=["Accounts"])


Password = Annotated[str, Field(max_length=1000)]


class SignInRequest(BaseModel):
    """An account's name and password."""

    name: str = Field(default="", max_length=LONGEST_NAME)
    password: Password = ""


class RegisterRequest(SignInRequest):
    """A new account."""

    profession: str = Field(default="", description="In any words.")
    key: str = Field(
        default="", description="For a shared server's first account: what `serve` printed."
    )


class SessionResponse(BaseModel):
    """A new session."""

    token: str = Field(description="Send it as `Authorization: Bearer …`. It lasts 30 days.")


@api.post("/accounts", status_code=201)
def register(ctx: Anyone, params: RegisterRequest) -> SessionResponse:
    """Make an account, and sign in. The first one is the owner's."""
    app = ctx.app
    if not _may_register(ctx, params.key):
        raise HTTPException(403, "registration is closed; ask the owner to open it")
    app.throttle.count_attempt(ctx.client_ip, name_key(params.name))
    account = app.accounts.register(params.name, params.password)
    UserSearch(app.collection, account.id).set_profession(params.profession)
    return SessionResponse(token=app.accounts.begin_session(account))


@api.post("/session", status_code=201)
def sign_in(ctx: Anyone, params: SignInRequest) -> SessionResponse:
    """Sign in. After five failures for a name, an address waits up to 15 minutes."""
    account = verify_password(ctx, params.name, params.password)
    return SessionResponse(token=ctx.app.accounts.begin_session(account))


@api.delete("/session", status_code=204)
def sign_out(ctx: Anyone) -> None:
    """End the session whose token is sent."""
    if ctx.account:
        ctx.app.accounts.end_session(ctx.token)


def verify_password(ctx: RequestContext, name: str, password: str) -> Account:
    """The account, or else a 403. Attempts are throttled."""
    ctx.app.throttle.count_attempt(ctx.client_ip, name_key(name))
    account = ctx.app.accounts.verify(name, password)
    if account is None:
        raise HTTPException(403, "the name or the password is wrong")
    ctx.app.throttle.reset(ctx.client_ip, name_key(name))
    return account


def redirect_with_session(ctx: RequestContext, session: SessionResponse, path: str) -> Response:
    response = redirect(path)
    is_secure = ctx.request.url.scheme == "https"
    response.set_cookie(
        ctx.app.cookie, session.token, SESSION_SECONDS, httponly=True, secure=is_secure
    )
    return response


@pages.get("/register")
def registration_page(ctx: Anyone, key: str = "") -> Response:
    return _registration_page(ctx, RegisterRequest(key=key))


@pages.post("/register")
def register_from_form(
    ctx: Anyone, form: Annotated[RegisterRequest, Form()], next: str = "/"
) -> Response:
    try:
        return redirect_with_session(ctx, register(ctx, form), own_path(next))
    except EXPECTED_ERRORS as error:
        # The second of a double click finds the account that the first has made.
        with suppress(*EXPECTED_ERRORS):
            ctx.app.accounts.named(form.name)
            return redirect_with_session(ctx, sign_in(ctx, form), own_path(next))
        return _registration_page(ctx, form, error)


@pages.get("/sign-in")
def sign_in_page(ctx: Anyone) -> Response:
    return html_response(ctx, "sign_in.html", name="")


@pages.post("/sign-in")
def sign_in_from_form(
    ctx: Anyone, form: Annotated[SignInRequest, Form()], next: str = "/"
) -> Response:
    try:
        return redirect_with_session(ctx, sign_in(ctx, form), own_path(next))
    except EXPECTED_ERRORS as error:
        return html_response(ctx, "sign_in.html", error, name=form.name)


@pages.post("/sign-out")
def sign_out_from_form(ctx: Anyone) -> Response:
    sign_out(ctx)
    response = redirect("/")
    response.delete_cookie(ctx.app.cookie)
    return response


def own_path(path: str) -> str:
    """Where to go on to, unless that is another site."""
    is_own = path.startswith("/") and path[1:2] not in ("/", "\\") and path.isprintable()
    return path if is_own else "/"


def _registration_page(
    ctx: RequestContext, form: RegisterRequest, error: Exception | None = None
) -> Response:
    is_open = _may_register(ctx, form.key)
    return html_response(ctx, "register.html", error, form=form, is_open=is_open)


def _may_register(ctx: RequestContext, key: str) -> bool:
    if ctx.app.needs_owner():
        return secrets.compare_digest(key.encode(), ctx.app.owner_key.encode())
    return ctx.app.allows_registration()
