"""A multiway tree in the IR: each split becomes a chain of binary tests that share its id."""

from collections.abc import Callable

import numpy as np

from ...model import NONE, Missing, Tree
from ..impurity import TINY, entropy_mass
from .multiway import FORK, MultiwayTree
from .sample import Sample

# From the stats of nodes to their values.
Values = Callable[[np.ndarray], np.ndarray]


def to_tree(tree: MultiwayTree, sample: Sample, values: Values) -> Tree:
    """The nodes keep their numbers, and the further tests of the chains follow them."""
    weight = sample.weight_of(tree.stats)
    order = tree.reachable()
    splits = order[tree.width[order] > 0]
    branches = _in_chain_order(tree, sample, splits, weight)
    owner = tree.parent[branches]
    heads, tails = np.diff(owner, prepend=NONE) != 0, np.diff(owner, append=NONE) != 0
    links = ~heads & ~tails
    # Where the chain is when only this branch and the later ones are left.
    entry = np.select([heads, tails], [owner, branches], len(tree) + links.cumsum() - 1)
    tests, taken, otherwise = entry[~tails], branches[~tails], entry[~heads]
    source = np.append(np.arange(len(tree)), owner[links])

    stats = np.concatenate([tree.stats, np.zeros((links.sum(), sample.n_stats))])
    later = np.flatnonzero(tails)
    while (later := later[links[later - 1]] - 1).size:
        stats[entry[later]] = stats[branches[later]] + stats[entry[later + 1]]
    weight, mass = sample.weight_of(stats), _impurity_mass(sample, stats)
    # A branch that no row took answers as its parent does.
    answering = np.where(weight > 0, np.arange(len(source)), np.append(tree.parent, owner[links]))

    def at_tests(entries: np.ndarray, default: float) -> np.ndarray:
        array = np.full(len(source), default, entries.dtype)
        array[tests] = entries
        return array

    split = tree.parent[taken]
    number, missing = taken - tree.first[split], tree.missing[split]
    cuts, sets = _conditions(tree, sample, split, number)
    side = np.select([missing == FORK, missing == number], [Missing.BOTH, Missing.LEFT], Missing.RIGHT)
    share = weight[taken] / np.maximum(weight[taken] + weight[otherwise], TINY)
    gain = mass - np.bincount(owner, mass[branches], len(source))
    return Tree(
        left=at_tests(taken, NONE),
        right=at_tests(otherwise, NONE),
        feature=tree.column[source],
        cut=at_tests(cuts, 0),
        missing=at_tests(side, Missing.RIGHT),
        value=values(stats[answering]),
        id=_preorder(tree)[source],
        sets={int(tests[at]): codes for at, codes in sets.items()},
        left_share=at_tests(share, 0) if (missing == FORK).any() else None,
        weight=weight,
        impurity=mass / np.maximum(weight, TINY),
        gain=at_tests(np.where(tests == split, gain[tests], 0), 0),
    )


def branch_of_codes(tree: MultiwayTree, sample: Sample, node: int) -> np.ndarray:
    """The branch that each code takes, at a node that tests a column of codes."""
    n_codes, table = sample.n_codes[tree.column[node]], tree.table[node]
    return (np.arange(n_codes) > tree.cut[node]) * 1 if table == NONE else tree.branches[table : table + n_codes]


def _in_chain_order(tree: MultiwayTree, sample: Sample, splits: np.ndarray, weight: np.ndarray) -> np.ndarray:
    """The children of ``splits``. The last of each chain takes every category that no test lists."""
    chains = [np.zeros(0, np.intp)]
    for node, column in zip(splits.tolist(), tree.column[splits].tolist(), strict=True):
        children = tree.first[node] + np.arange(tree.width[node])
        if sample.n_codes[column] and column not in sample.edges:
            last = branch_of_codes(tree, sample, node)[-1] if column in sample.kept else weight[children].argmax()
            children[last:] = np.append(children[last + 1 :], children[last])
        chains.append(children)
    return np.concatenate(chains)


def _conditions(
    tree: MultiwayTree, sample: Sample, splits: np.ndarray, numbers: np.ndarray
) -> tuple[np.ndarray, dict[int, np.ndarray]]:
    """The cut or the category set that leads into the branch of each number."""
    cuts, sets, columns = np.nan_to_num(tree.cut[splits]), {}, tree.column[splits]
    for at in np.flatnonzero(sample.n_codes[columns]).tolist():
        codes, column = np.flatnonzero(branch_of_codes(tree, sample, splits[at]) == numbers[at]), columns[at]
        if column in sample.edges:
            cuts[at] = sample.edges[column][codes[-1]]
        else:
            sets[at] = sample.kept[column][codes] if column in sample.kept else codes
    return cuts, sets


def _impurity_mass(sample: Sample, stats: np.ndarray) -> np.ndarray:
    mass = entropy_mass(stats) if sample.n_classes else stats[:, 2] - stats[:, 1] ** 2 / np.maximum(stats[:, 0], TINY)
    return mass.clip(min=0)


def _preorder(tree: MultiwayTree) -> np.ndarray:
    levels = list(tree.levels())[1:]
    size, number = np.ones(len(tree), np.intp), np.zeros(len(tree), np.intp)
    for nodes in reversed(levels):
        np.add.at(size, tree.parent[nodes], size[nodes])
    for nodes in levels:
        before, parent = size[nodes].cumsum() - size[nodes], tree.parent[nodes]
        number[nodes] = number[parent] + 1 + before - before[np.arange(len(nodes)) - nodes + tree.first[parent]]
    return number
