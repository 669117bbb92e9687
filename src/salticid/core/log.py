"""Notices for the user, such as a model's download."""

import logging
from collections.abc import Callable

Notify = Callable[[str], None]

# Without a handler, Python prints warnings to standard error, so a notice is never lost.
notify: Notify = logging.getLogger("salticid").warning
