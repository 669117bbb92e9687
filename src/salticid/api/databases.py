"""`Collection.forms`."""

from salticid.api.base import Base


class Databases(Base):
    pass
