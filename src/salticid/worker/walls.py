"""Telling from a response that it stands in the place of the page that was asked for."""

from salticid.model.fetch import Response
from salticid.model.wall import Wall
from salticid.page.page import ParsedPage


def wall_in_page(page: ParsedPage, response: Response) -> Wall | None:
    """For a response that calls itself a success."""
    return wall_in_refusal(response)


def wall_in_refusal(response: Response) -> Wall | None:
    """For any other."""
    return "challenge" if response.header("cf-mitigated") == "challenge" else None
