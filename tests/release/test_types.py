"""Real records and reports have exactly the keys and the value types of their TypedDicts."""

import subprocess
import sys
from types import UnionType
from typing import Any, Union, get_args, get_origin, get_overloads, get_type_hints, is_typeddict

import pytest
from release.sample import ORIGIN

import salticid
from salticid import types
from salticid.crawlers.registry import EXPORTS

# Each report's method, its arguments, and the type of what it returns or of each item.
REPORTS = [
    ("status", {}, types.Status),
    ("describe", {}, types.Description),
    ("why", {"url": f"{ORIGIN}/tern"}, types.WhyReport),
    ("changes", {}, types.PageChange),
    ("changes", {"url": f"{ORIGIN}/puffin"}, types.PageDiff),
    ("history", {}, types.HistoryEntry),
    ("audit", {}, types.AuditReport),
    ("grep", {"pattern": "tern"}, types.GrepPage),
    ("graph", {}, types.GraphReport),
    ("watch", {"query": "the", "peek": True}, types.WatchReport),
    ("databases", {}, types.FormRecord),
    ("database_records", {"form_id": 1}, types.ItemRecord),
]


def check(value, hint, where="it"):
    if get_origin(hint) in (Union, UnionType):
        hint = type(None) if value is None and type(None) in get_args(hint) else get_args(hint)[0]
    kind = dict if is_typeddict(hint) else get_origin(hint) or hint
    if is_typeddict(hint):
        fields = get_type_hints(hint)
        assert type(value) is dict, where
        assert value.keys() == fields.keys(), where
        for name, inner in fields.items():
            check(value[name], inner, f"{where}.{name}")
    elif kind is list:
        assert type(value) is list, where
        for item in value:
            check(item, *get_args(hint), f"{where}[]")
    elif kind is dict:
        assert type(value) is dict, where
        for pair in value.items():
            for part, inner in zip(pair, get_args(hint), strict=True):
                check(part, inner, f"{where}{{}}")
    elif literals := get_args(hint):
        assert value in literals, where
    else:
        assert hint is Any or type(value) is hint, where


def types_in(hint):
    return {hint}.union(*map(types_in, get_args(hint)))


@pytest.mark.parametrize("name", EXPORTS)
def test_each_record_is_of_its_type_with_the_keys_in_order(sample, name):
    records = list(salticid.Collection(sample).records(name))
    assert records
    for record in records:
        check(record, EXPORTS[name].record_type)
        assert list(record) == list(EXPORTS[name].fields)


@pytest.mark.parametrize(("method", "arguments", "kind"), REPORTS)
def test_each_report_is_of_the_type_that_its_method_declares(sample, method, arguments, kind):
    found = getattr(salticid.Collection(sample), method)(**arguments)
    reports = [found] if isinstance(found, dict) else list(found)
    assert reports
    for report in reports:
        check(report, kind)
    assert kind in types_in(get_type_hints(getattr(salticid.Collection, method))["return"])


def test_a_wrong_value_or_key_would_be_noticed():
    for wrong in ({"text": None}, {"text": 1}, {"rel": ""}):
        with pytest.raises(AssertionError):
            check({"source": "", "target": "", "text": ""} | wrong, types.LinkRecord)


def test_records_has_an_overload_for_each_export():
    *hints, _for_any_name = map(get_type_hints, get_overloads(salticid.Collection.records))
    declared = {get_args(each["what"])[0]: get_args(each["return"])[0] for each in hints}
    assert declared == {name: export.record_type for name, export in EXPORTS.items()}


def test_the_public_module_has_every_top_level_type():
    used = {kind for *_, kind in REPORTS} | {each.record_type for each in EXPORTS.values()}
    used |= {
        types.Check,
        types.Erased,
        types.ListedBoard,
    }  # these need a site, or erase
    assert {getattr(types, name) for name in types.__all__} == used


def test_importing_the_types_loads_nothing_heavy():
    code = "import sys, salticid.types; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "truststore", "pydantic", "jinja2", "tantivy"} & set(loaded)
