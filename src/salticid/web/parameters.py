"""Parameters that several routes take, bounded so that any value fits the database."""

from typing import Annotated

from fastapi import Path, Query

LARGEST_ID = 2**53
ROWS = 50
"""Of a list, on one page."""

Id = Annotated[int, Path(ge=0, le=LARGEST_ID)]
OptionalId = Annotated[int | None, Query(ge=0, le=LARGEST_ID)]
Limit = Annotated[int, Query(ge=1, le=1000, description="At most so many.")]
Offset = Annotated[int, Query(ge=0, le=LARGEST_ID, description="Skip so many.")]
