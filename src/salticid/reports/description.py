"""`describe`: how a collection was made and what it lacks, for a paper's methods."""

import shlex
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import Any

from salticid.core.completeness import describe_gap
from salticid.core.progress import ENDINGS
from salticid.core.text import counted, one_line, timestamp
from salticid.core.url import host_of
from salticid.core.version import __version__
from salticid.export.base import escaped
from salticid.reports.status import status
from salticid.reports.types import Description, Period, RunSummary, Status
from salticid.store.folder import Store

_NAMES_SHOWN = 10
_FLAGS = {"headers": "header", "examples": "example", "counterexamples": "counterexample"}
_FLAGS |= {"boards": "board", "samples": "sample"}
_NOT_FLAGS = {
    "cookies": "the user's cookies",
    "login": "a login",
    "headers": "extra headers",
    "proxy": "a proxy",
    "ray": "a Ray cluster",
    "contact": "a contact address",
    "link_filter": "a link filter in Python",
    "scorer": "a scorer in Python",
}
_VERDICTS = {
    True: "The collection is complete: there is evidence that nothing in scope is missing.",
    False: "The collection is incomplete. These are missing:",
    None: "There is no evidence either way of whether the collection is complete.",
}


def describe(store: Store) -> Description:
    found = status(store)
    runs: list[RunSummary] = [
        {
            "command": run.command,
            "version": run.version,
            "options": run.options,
            "started_at": run.started_at,
            "ended_at": run.ended_at,
            "stop_reason": run.stop_reason or "interrupted",
            "requests": run.requests,
        }
        for run in store.runs.all()
    ]
    if found["running"] and runs:
        runs[-1]["stop_reason"] = found["stop_reason"]
    live = "FROM pages WHERE gone_at IS NULL"
    languages = f"SELECT coalesce(language, 'unknown'), count(*) {live} GROUP BY 1 ORDER BY 2 DESC"
    hosts = Counter(host_of(url) or "files" for (url,) in store.db.execute(f"SELECT url {live}"))
    description: Description = {
        "name": store.folder.resolve().name,
        "version": __version__,
        "described_at": timestamp(),
        "fetched": _period(store, "SELECT min(fetched_at), max(fetched_at) FROM responses"),
        "posted": _period(store, "SELECT min(date), max(date) FROM posts WHERE gone_at IS NULL"),
        "hosts": dict(hosts.most_common()),
        "languages": dict(store.db.execute(languages).fetchall()),
        "runs": runs,
        "status": found,
        "markdown": "",
    }
    description["markdown"] = "\n\n".join(_paragraphs(description)) + "\n"
    return description


def _period(store: Store, query: str) -> Period | None:
    first, last = store.db.execute(query).fetchone()
    return {"first": first, "last": last} if first else None


def _paragraphs(found: Description) -> Iterator[str]:
    yield f"# The collection “{escaped(found['name'])}”"
    yield " ".join(_overview(found))
    yield "## Contents"
    yield _listed(_contents(found))
    yield "## Runs"
    alike = groupby(found["runs"], lambda run: (run["command"], run["version"], run["options"]))
    yield _listed(_runs_line(list(runs)) for _, runs in alike) or "There were none."
    yield "## What was left out"
    yield from _left_out(found["status"])
    yield f"Described by salticid {found['version']} on {found['described_at'][:10]}."


def _overview(found: Description) -> Iterator[str]:
    runs, topic = found["runs"], found["status"]["topic"]
    versions = dict.fromkeys(run["version"] for run in runs if run["version"])
    if any(run["version"] is None for run in runs):
        versions = {"(a version that was not recorded)": None} | versions
    requests = counted(found["status"]["requests"], "page request")
    made_with = f"salticid {' and '.join(versions)}".strip()
    yield f"It was made with {made_with}, in {counted(len(runs), 'run')} and {requests}."
    if found["fetched"]:
        yield f"Its pages were fetched {_days(**found['fetched'])} (UTC)."
    if topic is not None:
        yield f"Its topic is “{escaped(topic)}”." if topic else "Examples define its topic."
    if found["status"]["requests"]:
        yield "The crawler obeyed robots.txt."


def _contents(found: Description) -> Iterator[str]:
    counts = found["status"]
    gone = counts["pages"] - sum(found["hosts"].values())
    parts = [] if counts["relevant"] is None else [f"{counts['relevant']:,} judged relevant"]
    parts += [counted(counts["duplicates"], "near-duplicate")] if counts["duplicates"] else []
    parts += [f"{gone:,} since gone from the site"] if gone else []
    yield counted(counts["pages"], "page") + (f", with {', '.join(parts)}" if parts else "")
    if found["hosts"]:
        yield f"Hosts: {_tally(found['hosts'])}"
        yield f"Languages: {_tally(found['languages'])}"
    for forum in counts["forums"]:
        name = f"“{escaped(forum['title'] or '')}” at {_code(forum['url'])}"
        threads, posts = counted(forum["threads"], "thread"), counted(forum["posts"], "post")
        own = [f"{count:,} {noun}" for noun, count in forum["own_counts"].items() if count]
        stated = f" (the forum itself counts {' and '.join(own)})" if own else ""
        yield f"The forum {name}: {threads} and {posts}{stated}"
    if found["posted"]:
        yield f"The posts were written {_days(**found['posted'])}"
    if databases := counts["databases"]:
        yield f"{counted(databases['databases'], 'database')} among {databases['forms']:,} forms"
    if records := databases["records"] if databases else counts["crawler_records"]:
        yield counted(records, "record")


def _runs_line(runs: Sequence[RunSummary]) -> str:
    """Runs that followed each other with the same options, such as nightly refreshes."""
    first, last = runs[0], runs[-1]
    when = _days(first["started_at"], last["ended_at"] or last["started_at"])
    requests = counted(sum(run["requests"] for run in runs), "request")
    times = f"{len(runs):,} times" if runs[1:] else "once"
    ending = f"{'The last run' if runs[1:] else 'It'} {ENDINGS[last['stop_reason']]}."
    return f"{_command(first['command'], first['options'])}: {times} {when}, {requests}. {ending}"


def _command(name: str, options: Mapping[str, Any] | None) -> str:
    if options is None:
        return f"{_code(name)}, whose options were not recorded"
    words, notes = [name, *options.get("urls", ())], []
    for option, value in options.items():
        flag = f"--{_FLAGS.get(option, option).replace('_', '-')}"
        if option in _NOT_FLAGS:
            notes.append(_NOT_FLAGS[option])
        elif option == "url_count":
            notes.append(f"{value:,} URLs in all")
        elif value is True:
            words.append(flag)
        elif option != "urls":
            for each in value if isinstance(value, list) else [value]:
                words += (flag, f"{each:g}" if isinstance(each, float) else str(each))
    return _code(shlex.join(words)) + (f", with {', '.join(notes)}" if notes else "")


def _left_out(counts: Status) -> Iterator[str]:
    yield _VERDICTS[counts["complete"]]
    if counts["missing"]:
        yield _listed(escaped(describe_gap(each | {"remedy": None})) for each in counts["missing"])
    reasons = {f"skipped: {why}": count for why, count in counts["skipped_reasons"].items()}
    reasons |= {f"failed: {why}": count for why, count in counts["failed_reasons"].items()}
    reasons |= {"still queued": counts["queued"]} if counts["queued"] else {}
    if reasons:
        yield "These URLs were met but gave no page:"
        yield _listed(f"{count:,} {escaped(why)}" for why, count in reasons.items())


def _tally(counts: Mapping[str, int]) -> str:
    parts = [f"{escaped(name)} ({count:,})" for name, count in counts.items()]
    others = len(parts) - _NAMES_SHOWN
    return ", ".join(parts[:_NAMES_SHOWN]) + (f", and {others:,} more" if others > 0 else "")


def _days(first: str, last: str) -> str:
    first, last = first[:10], last[:10]
    return f"on {first}" if first == last else f"from {first} to {last}"


def _listed(lines: Iterator[str]) -> str:
    return "\n".join(f"- {line}" for line in lines)


def _code(text: str) -> str:
    return "`" + one_line(text).replace("`", "'") + "`"
