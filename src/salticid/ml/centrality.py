"""PageRank and HITS. A graph is two arrays: the start and the end of each edge."""

import numpy as np
from numpy.typing import NDArray

Nodes = NDArray[np.intc]
Numbers = NDArray[np.float64]

DAMPING = 0.85
_TOLERANCE = 1e-10
_MOST_ROUNDS = 200


def page_rank(starts: Nodes, ends: Nodes, size: int, weights: Numbers | None = None) -> Numbers:
    """Each node's PageRank, summing to 1. A node without edges out spreads its rank evenly."""
    weights = np.ones(len(starts)) if weights is None else weights
    shares = DAMPING * weights / np.bincount(starts, weights, size)[starts]
    ranks: Numbers = _shares(np.ones(size))
    for _ in range(_MOST_ROUNDS):
        passed = _gather(ends, ranks[starts] * shares, size)
        earlier, ranks = ranks, passed + (1 - passed.sum()) / max(size, 1)
        if np.abs(ranks - earlier).sum() < _TOLERANCE:
            break
    return ranks


def hubs_and_authorities(starts: Nodes, ends: Nodes, size: int) -> tuple[Numbers, Numbers]:
    """Kleinberg's HITS scores. Each array sums to 1, unless there is no edge."""
    hubs = authorities = _shares(np.ones(size))
    for _ in range(_MOST_ROUNDS):
        authorities = _shares(_gather(ends, hubs[starts], size))
        earlier, hubs = hubs, _shares(_gather(starts, authorities[ends], size))
        if np.abs(hubs - earlier).sum() < _TOLERANCE:
            break
    return hubs, authorities


def _gather(nodes: Nodes, amounts: Numbers, size: int) -> Numbers:
    return np.bincount(nodes, amounts, size).astype(np.float64)


def _shares(amounts: Numbers) -> Numbers:
    return amounts / (amounts.sum() or 1.0)
