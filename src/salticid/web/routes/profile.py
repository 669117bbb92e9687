"""A reader's profession and account, and the owner's say over registration."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from salticid.store.accounts import SHORTEST_PASSWORD
from salticid.web.context import Authorized, RequestContext, SignedIn
from salticid.web.errors import EXPECTED, explain
from salticid.web.rendering import html_response, redirect
from salticid.web.routes.login import Password, SessionResponse, redirect_with_session, verified

pages = APIRouter()
api = APIRouter(tags=["Accounts"])


class ProfessionRequest(BaseModel):
    profession: str | None = Field(
        default=None, description="In any words. Null or a blank removes it."
    )


class ProfileResponse(ProfessionRequest):
    name: str | None = Field(description="Null for the local reader, who has no account.")
    may_crawl: bool


class PasswordRequest(BaseModel):
    password: Password = Field(description="The present one.")


class NewPasswordRequest(PasswordRequest):
    new_password: Password


class RegistrationSetting(BaseModel):
    open: bool


@api.get("/profile")
def read_profile(visit: Authorized) -> ProfileResponse:
    """Who is asking."""
    name = visit.account.name if visit.account else None
    return ProfileResponse(
        name=name, profession=visit.reader.profession(), may_crawl=visit.may_manage
    )


@api.put("/profile")
def set_profession(visit: Authorized, asked: ProfessionRequest) -> ProfileResponse:
    """Save the profession that picks the sense of this reader's queries."""
    visit.reader.set_profession(asked.profession)
    return read_profile(visit)


@api.post("/profile/password")
def change_password(
    visit: Authorized, account: SignedIn, asked: NewPasswordRequest
) -> SessionResponse:
    """Change the password. It ends all sessions, and begins a new one."""
    accounts = visit.site.accounts
    accounts.set_password(verified(visit, account.name, asked.password), asked.new_password)
    return SessionResponse(token=accounts.begin_session(account))


@api.post("/profile/delete", status_code=204)
def delete_account(visit: Authorized, account: SignedIn, asked: PasswordRequest) -> None:
    """Delete the account with its profession and history. The owner's stays."""
    visit.site.accounts.remove(verified(visit, account.name, asked.password))


@api.put("/registration", status_code=204)
def set_registration(visit: Authorized, account: SignedIn, asked: RegistrationSetting) -> None:
    """Open or close registration on a shared server."""
    if not account.is_owner:
        raise HTTPException(403, "only the owner may open or close registration")
    visit.site.accounts.set_registration_open(asked.open)


@pages.get("/profile")
def profile_page(visit: Authorized) -> Response:
    return _profile_page(visit)


@pages.post("/profile")
def profession_from_form(
    visit: Authorized, typed: Annotated[ProfessionRequest, Form()]
) -> Response:
    set_profession(visit, typed)
    return redirect("/profile?saved=profession")


@pages.post("/profile/password")
def password_from_form(
    visit: Authorized, account: SignedIn, typed: Annotated[NewPasswordRequest, Form()]
) -> Response:
    try:
        return redirect_with_session(
            visit, change_password(visit, account, typed), "/profile?saved=password"
        )
    except EXPECTED as error:
        return _profile_page(visit, *explain(error))


@pages.post("/profile/delete")
def delete_from_form(
    visit: Authorized, account: SignedIn, typed: Annotated[PasswordRequest, Form()]
) -> Response:
    try:
        delete_account(visit, account, typed)
    except EXPECTED as error:
        return _profile_page(visit, *explain(error))
    return redirect("/")


@pages.post("/registration")
def registration_from_form(
    visit: Authorized, account: SignedIn, typed: Annotated[RegistrationSetting, Form()]
) -> Response:
    set_registration(visit, account, typed)
    return redirect("/profile")


def _profile_page(visit: RequestContext, status: int = 200, error: str | None = None) -> Response:
    profile = read_profile(visit)
    return html_response(
        visit, "profile.html", status, profile=profile, error=error, shortest=SHORTEST_PASSWORD
    )
