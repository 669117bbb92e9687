"""Fetching one page outside any crawl, as `inspect` does."""

from salticid.core.errors import SalticidError
from salticid.core.fetch import FetchError, Job, Response
from salticid.core.limits import REDIRECTS
from salticid.core.settings import HttpSettings
from salticid.core.url import host_of
from salticid.net.client import Client
from salticid.net.cookies import Cookies


async def fetch_one(url: str, manners: HttpSettings) -> Response:
    cookies = Cookies(manners.cookies)
    client = Client(manners)
    target = url
    try:
        for _ in range(REDIRECTS + 1):
            job = Job(0, target, trusted=host_of(target) == host_of(url))
            if cookie := cookies.header(target):
                job.headers["Cookie"] = cookie
            response = await client.fetch(job)
            cookies.extract(response)
            if 200 <= response.status < 300:
                return response
            onward = response.redirect_target()
            if onward is None:
                raise FetchError("page", f"HTTP {response.status}")
            target = onward
        raise FetchError("page", "too many redirects")
    except FetchError as error:
        raise SalticidError(f"cannot fetch {target}: {error}; check the address") from error
    finally:
        await client.close()
