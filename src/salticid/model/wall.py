"""What a site may serve in place of a page."""

from typing import Literal

Wall = Literal["challenge"]
