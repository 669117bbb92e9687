"""`Collection.forum`."""

from salticid.api.base import Base


class Forums(Base):
    pass
