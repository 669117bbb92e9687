"""The stored pages and the links among them, as arrays."""

from array import array
from collections import Counter

import numpy as np
from numpy.typing import NDArray

from salticid.core.url import host_name, site_of
from salticid.ml.centrality import Nodes
from salticid.store.folder import Store
from salticid.store.link_map import LinkMap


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
