"""Build the report of `graph`, and write the graph as GraphML."""

from collections import Counter
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

import numpy as np

from salticid.core.text import one_line
from salticid.ml.centrality import hubs_and_authorities, page_rank
from salticid.reports.graph.link_graph import LinkGraph
from salticid.reports.types import GraphPage, GraphReport, PageGroup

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


def graph_report(graph: LinkGraph, sections: list[str], subjects: list[str]) -> GraphReport:
    starts, ends, size = graph.starts, graph.ends, graph.size
    hubs, authorities = hubs_and_authorities(starts, ends, size)
    depths = [None if depth < 0 else depth for depth in graph.depths().tolist()]
    ranks = page_rank(starts, ends, size)
    links_in, links_out = np.bincount(ends, minlength=size), np.bincount(starts, minlength=size)
    pages: list[GraphPage] = [
        {
            "url": graph.urls[row],
            "title": graph.titles[row],
            "section": sections[row],
            "subject": subjects[row],
            "depth": depths[row],
            "pagerank": float(ranks[row]),
            "hub": float(hubs[row]),
            "authority": float(authorities[row]),
            "links_in": int(links_in[row]),
            "links_out": int(links_out[row]),
        }
        for row in range(size)
    ]
    at_depth = Counter(depths)
    return {
        "links": {
            "inside": len(starts),
            "outside": graph.outside.total(),
            "unfetched": graph.unfetched,
        },
        "depths": [
            {"depth": depth, "pages": at_depth[depth]}
            for depth in sorted(at_depth, key=lambda depth: (depth is None, depth))
        ],
        "sections": _groups(graph, sections, pages),
        "subjects": _groups(graph, subjects, pages),
        "outside": [
            {"domain": domain, "links": count}
            for domain, count in graph.outside.most_common(_OUTSIDE_LISTED)
        ],
        "pages": pages,
    }


def _groups(graph: LinkGraph, labels: Sequence[str], pages: list[GraphPage]) -> list[PageGroup]:
    """The groups that the labels make, largest first, each with where its links go."""
    sizes = Counter(labels).most_common()
    names = [name for name, _ in sizes]
    group_of = np.array([names.index(label) for label in labels], np.intp)
    pairs = group_of[graph.starts] * len(names) + group_of[graph.ends]
    flows = np.bincount(pairs, minlength=len(names) ** 2).reshape(len(names), len(names))
    groups: list[PageGroup] = []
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


def graphml(graph: LinkGraph, pages: list[GraphPage]) -> Iterator[str]:
    yield '<?xml version="1.0" encoding="UTF-8"?>\n'
    yield '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">\n'
    for name, kind in _ATTRIBUTES.items():
        yield f'<key id="{name}" for="node" attr.name="{name}" attr.type="{kind}"/>\n'
    yield '<graph edgedefault="directed">\n'
    for row, page in enumerate(pages):
        values = ((name, page.get(name)) for name in _ATTRIBUTES if page.get(name) is not None)
        data = "".join(f'<data key="{name}">{_xml(value)}</data>' for name, value in values)
        yield f'<node id="n{row}">{data}</node>\n'
    for start, end in zip(graph.starts, graph.ends, strict=True):
        yield f'<edge source="n{start}" target="n{end}"/>\n'
    yield "</graph>\n</graphml>\n"


def _xml(value: object) -> str:
    return escape(one_line(str(value)))
