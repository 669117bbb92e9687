"""The public Python names, read from the code."""

import dataclasses
import inspect
import typing

import salticid
from salticid.core.page import Link
from salticid.core.progress import Find
from salticid.crawlers.databases.forms.model import Field, Form, Option
from salticid.crawlers.forum.extraction.model import Post, Quote
from salticid.page.elements import Element
from salticid.search.results import Group

RESULTS = {
    "Progress": salticid.Progress,
    "Progress.best[]": Find,
    "Results": salticid.Results,
    "Results.sources[], Results.subjects[]": Group,
    "Hit": salticid.Hit,
    "Page": salticid.Page,
    "Page.css()[]": Element,
    "Page.links[]": Link,
    "Page.posts[]": Post,
    "Page.posts[].quotes[]": Quote,
    "Page.forms[]": Form,
    "Page.forms[].fields[]": Field,
    "Page.forms[].fields[].options[]": Option,
}
# The crawls work on these same objects. What only they need is no part of the promise.
_INTERNAL = {
    salticid.Page: {"document", "forum", "forum_view", "hides_comments", "is_discussion"},
    salticid.Request: {"anchor", "depth", "form_data", "parent", "source"},
    Post: {"anchor", "date_order_guessed"},
    Form: {"context", "signature", "text"},
}
# The other methods serve the built-in crawlers, and may change.
_CRAWLER_METHODS = ("start", "extract", "on_page")


def calls():
    """By name, each public function and each method of a collection."""
    found = {name: getattr(salticid, name) for name in salticid.__all__}
    functions = {name: each for name, each in found.items() if inspect.isfunction(each)}
    methods = inspect.getmembers(salticid.Collection, inspect.isfunction)
    public = {f"Collection.{name}": each for name, each in methods if not name.startswith("_")}
    protocol = {f"Crawler.{name}": getattr(salticid.Crawler, name) for name in _CRAWLER_METHODS}
    return (
        functions
        | {"Collection": salticid.Collection}
        | public
        | protocol
        | {"Request": salticid.Request}
    )


def signature(call):
    """Without types, whose spelling varies with the version of Python."""
    whole = inspect.signature(call)
    parameters = [
        each.replace(annotation=each.empty)
        for each in whole.parameters.values()
        if each.name != "self" and each.name not in _INTERNAL.get(call, ())
    ]
    return str(inspect.Signature(parameters))


def keywords(call):
    """What its `**options` take."""
    for each in inspect.signature(call).parameters.values():
        if each.kind == each.VAR_KEYWORD:
            return sorted(typing.get_args(each.annotation)[0].__annotations__)
    return []


def attributes(kind):
    names = {name for name in dir(kind) if not name.startswith("_")}
    if dataclasses.is_dataclass(kind):
        names |= {field.name for field in dataclasses.fields(kind)}
    if issubclass(kind, tuple):
        names = set(kind._fields)
    if kind is salticid.Page:
        names.add("url")
    return sorted(names - _INTERNAL.get(kind, set()))
