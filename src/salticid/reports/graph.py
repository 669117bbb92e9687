"""`graph`: rank the pages by their links, group them, and write the graph as GraphML."""

from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from urllib.parse import unquote

import numpy as np
from numpy.typing import NDArray

from salticid.core.url import host_name, host_of, site_of
from salticid.export.graphml import Edge, graphml_lines
from salticid.ml.centrality import Nodes, hubs_and_authorities, page_rank
from salticid.reports.types import GraphPage, GraphReport, PageGroup
from salticid.search.documents import Documents, IndexDocument, number_of
from salticid.search.embeddings import embedder_for, rough_vectors
from salticid.search.subjects import OTHER, TEXT_LENGTH, find_subjects, nearest_subjects
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap

# A forum queues pages with no parent, at depth 0. It starts where it lists its boards.
_IS_START = (
    "(url IN (SELECT url FROM forums) OR depth = 0 AND NOT EXISTS"
    " (SELECT 1 FROM urls WHERE key = pages.key AND command = 'forum' AND source != 'seed'))"
)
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

MOST_GROUPS = 14
_MAX_SHARE = 0.8
_DEEPEST = 6
_SAMPLE = 1_000
_BATCH = 500
_MIN_SIMILARITY = 0.15


class LinkGraph:
    """The link graph. A page is known by its row, and has no repeated link and none to itself."""

    def __init__(self, store: Store) -> None:
        query = (
            f"SELECT id, key, url, title, {_IS_START} FROM pages WHERE gone_at IS NULL ORDER BY id"
        )
        pages = store.db.execute(query).fetchall()
        self.ids, keys, self.urls, self.titles, self._is_start = (
            [page[column] for page in pages] for column in range(5)
        )
        self.size = len(pages)
        self.outside: Counter[str] = Counter()
        """The links to each domain of which no page is stored."""
        self.unfetched = 0
        self.starts, self.ends = self._read_links(LinkMap(store.db), keys)
        self.subjects = _subjects(store, self.ids)

    def depths(self) -> NDArray[np.intc]:
        """The fewest links from a seed, or -1 where none leads."""
        depths = np.where(np.array(self._is_start, bool), 0, -1).astype(np.intc)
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


def graph_report(graph: LinkGraph) -> GraphReport:
    sections, subjects = _sections(graph.urls), graph.subjects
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
                "top_url": best["url"],
                "links_to": dict((+links_to).most_common()),
            }
        )
    return groups


def graphml(graph: LinkGraph, pages: list[GraphPage]) -> Iterator[str]:
    edges = map(Edge, map(int, graph.starts), map(int, graph.ends))
    return graphml_lines(dict(enumerate(pages)), edges, _ATTRIBUTES)


def _sections(urls: Sequence[str]) -> list[str]:
    """Each URL's host, or else folder. A section with most pages is split at its next level."""
    is_one_host = len({host_of(url) for url in urls}) == 1
    folders = [_folders(url, with_host=not is_one_host) for url in urls]
    labels = ["".join(each[:1]) for each in folders]
    for level in range(2, _DEEPEST + 1):
        for largest, count in Counter(labels).most_common(1):
            if count > _MAX_SHARE * len(urls):
                labels = [
                    "".join(each[:level]) if label == largest else label
                    for label, each in zip(labels, folders, strict=True)
                ]
    kept = {label for label, _ in Counter(labels).most_common(MOST_GROUPS - 1)}
    return [label if label in kept else OTHER for label in labels]


def _subjects(store: Store, pages: Sequence[int]) -> list[str]:
    """Each page's subject. They are found in a sample, and every page joins the nearest."""
    if not pages:
        return []
    documents = Documents(store.db)

    def read(some: Sequence[int]) -> list[IndexDocument]:
        found = documents.get([number_of("page", page) for page in some], TEXT_LENGTH)
        return [found[number_of("page", page)] for page in some]

    sample = read(pages[:: len(pages) // _SAMPLE + 1])
    language, _ = Counter(each.language for each in sample).most_common(1)[0]
    subjects = find_subjects(sample, rough_vectors(sample), (), embedder_for(language))
    labels = []
    for start in range(0, len(pages), _BATCH):
        labels += nearest_subjects(subjects, rough_vectors(read(pages[start : start + _BATCH])))
    return labels


def _folders(url: str, with_host: bool) -> list[str]:
    _, _, host, *path = url.partition("?")[0].split("/")
    return [f"{host}/" if with_host else "/", *(f"{unquote(name)}/" for name in path[:-1])]
