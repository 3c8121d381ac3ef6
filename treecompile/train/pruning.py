"""Pruning, on plain arrays. ``parent`` is -1 for the root, which is node 0, and every node comes after its parent.

A node may have any number of children. Its ``risk`` is what it would cost as a leaf.
"""

import heapq

import numpy as np


def weakest_links(parent: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """For each node, the least alpha at which cost-complexity pruning leaves it unsplit; ``-inf`` for a leaf.

    The tree for ``alpha`` splits the nodes with ``weakest_links(...) > alpha``.
    """
    n_children = np.bincount(parent[1:], minlength=len(parent))
    saved = (risk - np.bincount(parent[1:], risk[1:], len(parent))).tolist()
    above, added = parent.tolist(), (n_children - 1).tolist()
    alpha = [-np.inf] * len(parent)
    # Under each node: the groups of splits that are pruned together, the strongest first.
    groups: dict[int, list[tuple[float, float, int]]] = {}
    for node in np.flatnonzero(n_children)[::-1].tolist():
        below, gain, leaves = groups.pop(node, []), saved[node], added[node]
        # A group that would outlast this node goes with it instead.
        while below and -below[0][0] * leaves >= gain:
            _, more_gain, more_leaves = heapq.heappop(below)
            gain, leaves = gain + more_gain, leaves + more_leaves
        alpha[node] = max(gain, 0.0) / max(leaves, 1)
        heapq.heappush(below, (-alpha[node], gain, leaves))
        groups[above[node]] = _merged(below, groups.get(above[node], []))
    for node in range(1, len(parent)):
        alpha[node] = min(alpha[node], alpha[above[node]])
    return np.array(alpha)


def path_risks(parent: np.ndarray, links: np.ndarray, risk: np.ndarray, alphas: np.ndarray) -> np.ndarray:
    """The total ``risk`` of the leaves of the tree for each of the ascending ``alphas``.

    ``links`` come from `weakest_links`. The risk may be another than theirs, such as that of held-out rows.
    """
    saved = risk - np.bincount(parent[1:], risk[1:], len(parent))
    splits = links > -np.inf
    lost = np.bincount(np.searchsorted(alphas, links[splits]), saved[splits], len(alphas) + 1)
    return risk[~splits].sum() + lost.cumsum()[:-1]


def reduced_error_splits(parent: np.ndarray, risk: np.ndarray) -> np.ndarray:
    """Marks the nodes whose best subtree has less risk than they have as a leaf."""
    above, own = parent.tolist(), risk.tolist()
    below = np.where(np.bincount(parent[1:], minlength=len(parent)), 0.0, np.inf).tolist()
    for node in range(len(parent) - 1, 0, -1):
        below[above[node]] += min(own[node], below[node])
    # Equal risks that were summed in different orders still tie.
    return np.array(below) < risk - 1e-12 * np.abs(risk)


def _merged(one: list, other: list) -> list:
    smaller, larger = sorted((one, other), key=len)
    for group in smaller:
        heapq.heappush(larger, group)
    return larger
