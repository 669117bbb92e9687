"""The graph's report, and its GraphML."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any
from xml.sax.saxutils import escape

import numpy as np

from salticid.core.text import one_line
from salticid.ml.centrality import hubs_and_authorities, page_rank
from salticid.reports.graph.network import Network

_OUTSIDE_LISTED = 100
_ATTRIBUTES = {
    "url": "string",
    "title": "string",
    "section": "string",
    "subject": "string",
    "depth": "int",
    "pagerank": "double",
    "hub": "double",
    "authority": "double",
}


def graph(network: Network, sections: list[str], subjects: list[str]) -> dict[str, Any]:
    starts, ends, size = network.starts, network.ends, network.size
    hubs, authorities = hubs_and_authorities(starts, ends, size)
    depths = [None if depth < 0 else depth for depth in network.depths().tolist()]
    columns = {
        "url": network.urls,
        "title": network.titles,
        "section": sections,
        "subject": subjects,
        "depth": depths,
        "pagerank": page_rank(starts, ends, size).tolist(),
        "hub": hubs.tolist(),
        "authority": authorities.tolist(),
        "links_in": np.bincount(ends, minlength=size).tolist(),
        "links_out": np.bincount(starts, minlength=size).tolist(),
    }
    pages = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    at_depth = Counter(depths)
    return {
        "links": {
            "inside": len(starts),
            "outside": network.outside.total(),
            "unfetched": network.unfetched,
        },
        "depths": [
            {"depth": depth, "pages": at_depth[depth]}
            for depth in sorted(at_depth, key=lambda depth: (depth is None, depth))
        ],
        "sections": _groups(network, sections, pages),
        "subjects": _groups(network, subjects, pages),
        "outside": [
            {"domain": domain, "links": count}
            for domain, count in network.outside.most_common(_OUTSIDE_LISTED)
        ],
        "pages": pages,
    }


def _groups(
    network: Network, labels: Sequence[str], pages: list[dict[str, Any]]
) -> list[dict[str, Any]]:
    """The largest first, each with where its links go."""
    sizes = Counter(labels).most_common()
    names = [name for name, _ in sizes]
    group_of = np.array([names.index(label) for label in labels], np.intp)
    pairs = group_of[network.starts] * len(names) + group_of[network.ends]
    flows = np.bincount(pairs, minlength=len(names) ** 2).reshape(len(names), len(names))
    groups = []
    for place, (name, size) in enumerate(sizes):
        members = [pages[row] for row in np.flatnonzero(group_of == place)]
        best = max(members, key=lambda page: page["pagerank"])
        links_to = Counter(dict(zip(names, flows[place].tolist(), strict=True)))
        groups.append(
            {
                "name": name,
                "pages": size,
                "pagerank": sum(page["pagerank"] for page in members),
                "top_page": best["title"] or best["url"],
                "links_to": dict((+links_to).most_common()),
            }
        )
    return groups


def graphml(network: Network, pages: list[dict[str, Any]]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in _ATTRIBUTES.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for row, page in enumerate(pages):
        values = ((name, page[name]) for name in _ATTRIBUTES if page[name] is not None)
        data = "".join(f'<data key="{name}">{_xml(value)}</data>' for name, value in values)
        yield f'<node id="n{row}">{data}</node>\n'
    for start, end in zip(network.starts, network.ends, strict=True):
        yield f'<edge source="n{start}" target="n{end}"/>\n'
    yield "</graph>\n</graphml>\n"


def _xml(value: object) -> str:
    return escape(one_line(str(value)))
