"""The reports of `Collection`."""

from salticid.api.base import Base


class Reports(Base):
    pass
