"""Build the link graph, report on it, and write it as GraphML."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from xml.sax.saxutils import escape

import numpy as np
from numpy.typing import NDArray

from salticid.core.text import one_line
from salticid.core.url import host_name, site_of
from salticid.ml.centrality import Nodes, hubs_and_authorities, page_rank
from salticid.reports.types import GraphPage, GraphReport, PageGroup
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap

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


class LinkGraph:
    """The link graph. A page is known by its row, and has no repeated link and none to itself."""

    def __init__(self, store: Store) -> None:
        query = "SELECT id, key, url, title, depth FROM pages WHERE gone_at IS NULL ORDER BY id"
        pages = store.db.execute(query).fetchall()
        self.ids, keys, self.urls, self.titles, self._found_at = (
            [page[column] for page in pages] for column in range(5)
        )
        self.size = len(pages)
        self.outside: Counter[str] = Counter()
        """The links to each domain of which no page is stored."""
        self.unfetched = 0
        self.starts, self.ends = self._read_links(LinkMap(store.db), keys)

    def depths(self) -> NDArray[np.intc]:
        """The fewest links from a seed, or -1 where none leads."""
        depths = np.where(np.array(self._found_at) == 0, 0, -1).astype(np.intc)
        order = np.argsort(self.starts, kind="stable")
        ends, bounds = self.ends[order], np.searchsorted(self.starts[order], range(self.size + 1))
        waiting = np.flatnonzero(depths == 0).tolist()
        for row in waiting:
            targets = ends[bounds[row] : bounds[row + 1]]
            reached = targets[depths[targets] < 0]
            depths[reached] = depths[row] + 1
            waiting += reached.tolist()
        return depths

    def _read_links(self, links: LinkMap, keys: list[int]) -> tuple[Nodes, Nodes]:
        row_of_key = {key: row for row, key in enumerate(keys)}
        row_of_id = {page: row for row, page in enumerate(self.ids)}
        own_sites = {site_of(host_name(url)) for url in self.urls}
        starts, ends = array("i"), array("i")
        for page, _, found in links.links():
            targets = set()
            for url, _ in found:
                row = row_of_key.get(links.destination(links.key(url)))
                if row is not None:
                    targets.add(row)
                elif (site := site_of(host_name(url))) in own_sites:
                    self.unfetched += 1
                else:
                    self.outside[site] += 1
            targets.discard(row_of_id[page])
            starts.extend([row_of_id[page]] * len(targets))
            ends.extend(sorted(targets))
        return np.array(starts, np.intc), np.array(ends, np.intc)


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
