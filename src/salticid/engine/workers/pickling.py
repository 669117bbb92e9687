"""Pickling a user's function for the workers, which may be unable to import its module."""

import marshal
import sys
from contextlib import suppress
from io import BytesIO
from types import CodeType
from typing import Any

import cloudpickle


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        """cloudpickle drops the name of a function's file, which a traceback needs."""
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        return super().reducer_override(value)


def pickle_function(function: Any) -> bytes:
    """The function, with whatever it uses of its own module."""
    parts = [function, *getattr(function, "args", ())]  # a partial wraps the user's function
    names = {getattr(part, "__module__", None) or "" for part in parts} & sys.modules.keys()
    installed = ("salticid", *sys.stdlib_module_names)
    modules = [sys.modules[name] for name in names if name.partition(".")[0] not in installed]
    for module in modules:
        cloudpickle.register_pickle_by_value(module)
    try:
        with suppress(Exception):
            return _dumps(function)
    finally:
        for module in modules:
            cloudpickle.unregister_pickle_by_value(module)
    # It uses something like a lock or a connection, so the workers must import its module.
    return _dumps(function)


def _dumps(value: Any) -> bytes:
    file = BytesIO()
    _Pickler(file).dump(value)
    return file.getvalue()
