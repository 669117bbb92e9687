"""A user's profession and account, and the owner's switch for registration."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from salticid.web.context import Authorized, RequestContext, SignedIn
from salticid.web.rendering import EXPECTED_ERRORS, html_response, redirect
from salticid.web.routes.login import (
    Password,
    SessionResponse,
    own_path,
    redirect_with_session,
    verify_password,
)

pages = APIRouter()
api = APIRouter(tags=["Accounts"])


class ProfessionRequest(BaseModel):
    """The profession to save."""

    profession: str | None = Field(
        default=None, description="In any words. Null or a blank removes it."
    )


class ProfileResponse(ProfessionRequest):
    """The user who is asking."""

    name: str | None = Field(description="Null for the local user, who has no account.")
    may_crawl: bool


class PasswordRequest(BaseModel):
    """The password, to confirm a change to the account."""

    password: Password = Field(description="The present one.")


class NewPasswordRequest(PasswordRequest):
    """The present password and a new one."""

    new_password: Password


class RegistrationSetting(BaseModel):
    """Whether others may register."""

    open: bool


@api.get("/profile")
def read_profile(ctx: Authorized) -> ProfileResponse:
    """Who is asking."""
    name = ctx.account.name if ctx.account else None
    return ProfileResponse(name=name, profession=ctx.user.profession(), may_crawl=ctx.may_manage)


@api.put("/profile")
def set_profession(ctx: Authorized, params: ProfessionRequest) -> ProfileResponse:
    """Save the profession that picks the sense of this user's queries."""
    ctx.user.set_profession(params.profession)
    return read_profile(ctx)


@api.post("/profile/password")
def change_password(
    ctx: Authorized, account: SignedIn, params: NewPasswordRequest
) -> SessionResponse:
    """Change the password. It ends all sessions, and begins a new one."""
    accounts = ctx.app.accounts
    accounts.set_password(verify_password(ctx, account.name, params.password), params.new_password)
    return SessionResponse(token=accounts.begin_session(account))


@api.post("/profile/delete", status_code=204)
def delete_account(ctx: Authorized, account: SignedIn, params: PasswordRequest) -> None:
    """Delete the account with its profession and history. The owner's stays."""
    ctx.app.accounts.remove(verify_password(ctx, account.name, params.password))


@api.put("/registration", status_code=204)
def set_registration(ctx: Authorized, account: SignedIn, params: RegistrationSetting) -> None:
    """Open or close registration on a shared server."""
    if not account.is_owner:
        raise HTTPException(403, "only the owner may open or close registration")
    ctx.app.accounts.set_registration_open(params.open)


@pages.get("/profile")
def profile_page(ctx: Authorized) -> Response:
    return _profile_page(ctx)


@pages.post("/profile")
def profession_from_form(
    ctx: Authorized,
    form: Annotated[ProfessionRequest, Form()],
    next: str = "/profile?saved=profession",
) -> Response:
    set_profession(ctx, form)
    return redirect(own_path(next))


@pages.post("/profile/password")
def password_from_form(
    ctx: Authorized, account: SignedIn, form: Annotated[NewPasswordRequest, Form()]
) -> Response:
    try:
        session = change_password(ctx, account, form)
    except EXPECTED_ERRORS as error:
        return _profile_page(ctx, error)
    return redirect_with_session(ctx, session, "/profile?saved=password")


@pages.post("/profile/delete")
def delete_from_form(
    ctx: Authorized, account: SignedIn, form: Annotated[PasswordRequest, Form()]
) -> Response:
    try:
        delete_account(ctx, account, form)
    except EXPECTED_ERRORS as error:
        return _profile_page(ctx, error)
    return redirect("/")


@pages.post("/registration")
def registration_from_form(
    ctx: Authorized, account: SignedIn, form: Annotated[RegistrationSetting, Form()]
) -> Response:
    set_registration(ctx, account, form)
    return redirect("/profile")


def _profile_page(ctx: RequestContext, error: Exception | None = None) -> Response:
    return html_response(ctx, "profile.html", error, profile=read_profile(ctx))
