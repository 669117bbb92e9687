"""A reader's profession and account, and the owner's say over registration."""

from typing import Annotated

from fastapi import APIRouter, Form, HTTPException, Response
from pydantic import BaseModel, Field

from salticid.api.membership import SHORTEST_PASSWORD
from salticid.web.errors import EXPECTED, explain
from salticid.web.rendering import go_to, show
from salticid.web.routes.entrance import Password, Session, enter, verified
from salticid.web.visit import SignedIn, Visit, Visitor

pages = APIRouter()
api = APIRouter(tags=["Accounts"])


class Profession(BaseModel):
    profession: str | None = Field(
        default=None, description="In any words. Null or a blank removes it."
    )


class Profile(Profession):
    name: str | None = Field(description="Null for the local reader, who has no account.")
    may_crawl: bool


class Confirmation(BaseModel):
    password: Password = Field(description="The present one.")


class NewPassword(Confirmation):
    new_password: Password


class Admission(BaseModel):
    open: bool


@api.get("/profile")
def read_profile(visit: Visitor) -> Profile:
    """Who is asking."""
    name = visit.member.name if visit.member else None
    return Profile(name=name, profession=visit.reader.profession(), may_crawl=visit.may_manage)


@api.put("/profile")
def set_profession(visit: Visitor, asked: Profession) -> Profile:
    """Save the profession that picks the sense of this reader's queries."""
    visit.reader.set_profession(asked.profession)
    return read_profile(visit)


@api.post("/profile/password")
def change_password(visit: Visitor, member: SignedIn, asked: NewPassword) -> Session:
    """Change the password. It ends all sessions, and begins a new one."""
    membership = visit.site.membership
    membership.set_password(verified(visit, member.name, asked.password), asked.new_password)
    return Session(token=membership.begin_session(member))


@api.post("/profile/delete", status_code=204)
def delete_account(visit: Visitor, member: SignedIn, asked: Confirmation) -> None:
    """Delete the account with its profession and history. The owner's stays."""
    visit.site.membership.remove(verified(visit, member.name, asked.password))


@api.put("/registration", status_code=204)
def set_registration(visit: Visitor, member: SignedIn, asked: Admission) -> None:
    """Open or close registration on a shared server."""
    if not member.is_owner:
        raise HTTPException(403, "only the owner may open or close registration")
    visit.site.membership.set_open(asked.open)


@pages.get("/profile")
def profile_page(visit: Visitor) -> Response:
    return _profile_page(visit)


@pages.post("/profile")
def profession_from_form(visit: Visitor, typed: Annotated[Profession, Form()]) -> Response:
    set_profession(visit, typed)
    return go_to("/profile?saved=profession")


@pages.post("/profile/password")
def password_from_form(
    visit: Visitor, member: SignedIn, typed: Annotated[NewPassword, Form()]
) -> Response:
    try:
        return enter(visit, change_password(visit, member, typed), "/profile?saved=password")
    except EXPECTED as error:
        return _profile_page(visit, *explain(error))


@pages.post("/profile/delete")
def delete_from_form(
    visit: Visitor, member: SignedIn, typed: Annotated[Confirmation, Form()]
) -> Response:
    try:
        delete_account(visit, member, typed)
    except EXPECTED as error:
        return _profile_page(visit, *explain(error))
    return go_to("/")


@pages.post("/registration")
def registration_from_form(
    visit: Visitor, member: SignedIn, typed: Annotated[Admission, Form()]
) -> Response:
    set_registration(visit, member, typed)
    return go_to("/profile")


def _profile_page(visit: Visit, status: int = 200, error: str | None = None) -> Response:
    profile = read_profile(visit)
    return show(
        visit, "profile.html", status, profile=profile, error=error, shortest=SHORTEST_PASSWORD
    )
