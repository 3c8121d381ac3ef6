"""Seeded random models over the whole IR, and rows that land on and beside their cuts."""

import numpy as np

from treecompile.model import Decision, Forest, Input, Missing, Model, Rows, Schema, Scoring, Tree
from treecompile.model import features as f
from treecompile.model import steps as s
from treecompile.model.floats import float32_cut, round32

GRID = np.array([-1e30, -7.0, -2.5, -1.0, -0.3, -1e-35, 0.0, 1e-35, 0.1, 0.5, 1.0, 2.0, 3.0, 4.7, 100.0, 16777217.0])
AWKWARD = [
    "it's",
    'say "hi"',
    "back\\slash",
    "two\nlines",
    "*/ -- # ??/",
    "{{ x }} %s",
    "select",
    "é 한글",
    "a b",
    "a_b",
]


def random_model(
    seed, *, derived=True, categories=True, forks=True, refusals=False, n_trees=None, depth=None, n_features=None
):
    """Each option allows its part of the IR, and the seed decides whether this model has it."""
    rng = np.random.default_rng(seed)
    inputs = _inputs(rng, categories, refusals)
    codes = [None if column.categories is None else len(column.categories) + 1 for column in inputs]
    features = []
    for _ in range(n_features or (rng.integers(1, 9) if derived and rng.random() < 0.6 else 0)):
        features.append(_feature(rng, codes))
        codes.append(getattr(features[-1], "n_codes", None))
    n_trees = n_trees or int(rng.choice([1, 1, 2, 3, 7, 12]))
    scoring, width = _scoring(rng, n_trees)
    wide = scoring.dtype == "float64"
    linear = [number for number, feature in enumerate(features, len(inputs)) if isinstance(feature, f.Linear)]
    formulas = linear if wide and width == 1 and not scoring.decision and rng.random() < 0.7 else []
    sides = 3 if forks and wide and rng.random() < 0.2 else 2
    trees = [_tree(rng, codes, depth or rng.integers(0, 7), width, sides, formulas) for _ in range(n_trees)]
    for number, tree in enumerate(trees):
        tree.output = number * width % scoring.n_totals
        tree.value = tree.value if wide else round32(tree.value)
    return Model(Schema(inputs), Forest.of(trees), scoring, tuple(features), origin=f"random model {seed}")


def steep_models(n_trees):
    """Float32 models that end in a sawtooth, which makes much of one ulp of a score."""
    rng = np.random.default_rng(0)
    knots = np.linspace(-3, 3, 41)
    inputs = (Input("a"), Input("b"), Input("c"))
    leads = [
        (1, (s.Sigmoid(), s.Arithmetic("*", (1.1,)))),
        (3, (s.Softmax(3), s.Complement(), s.Pool(2))),
        (2, (s.Exp(), s.Normalize(2), s.SignedSquare())),
    ]
    for n_totals, lead in leads:
        trees = [_tree(rng, [None] * 3, 2, 1, 2, []) for _ in range(n_trees)]
        for number, tree in enumerate(trees):
            tree.output, tree.value = number % n_totals, round32(rng.normal(size=np.shape(tree.value)) / n_trees**0.5)
        width = s.width_after(lead, n_totals)
        saw = s.Interpolate((knots,) * width, (np.arange(41) % 2 * 1000.0,) * width)
        yield Model(Schema(inputs), Forest.of(trees), Scoring((0.5,) * n_totals, "float32", prediction=(*lead, saw)))


def random_rows(model, seed, count=200, dtype=np.float64, scorable=True):
    """`Rows`, which every prediction method takes as X."""
    rng = np.random.default_rng(seed)
    cuts = np.concatenate([GRID, float32_cut(GRID), model.forest.cut])
    with np.errstate(over="ignore"):
        near = cuts.astype(dtype)
        pool = np.concatenate([near, np.nextafter(near, dtype(np.inf)), np.nextafter(near, dtype(-np.inf))])
    # Infinite terms would leave a linear leaf without a number to compare.
    pool = pool[np.abs(pool) < 1e31] if model.forest.formula is not None else np.append(pool, [np.inf, -np.inf, -0.0])
    columns = []
    for column in model.inputs:
        choices = pool
        if column.categories is not None:
            known = range(len(column.categories)) if column.is_text else column.categories
            choices = [*known, 1000] if column.allows_unseen or not scorable else list(known)
        gaps = rng.random(count) < (0.1 if column.allows_missing or not scorable else 0)
        columns.append(np.where(gaps, np.nan, rng.choice(choices, count)))
    return Rows.encoded(model.schema, np.stack(columns, axis=1).astype(dtype))


def chain_model(depth):
    """One tree that is ``depth`` splits deep, leaning left and right in turn."""
    nodes = np.arange(2 * depth + 1)
    level, is_split = nodes // 2, (nodes % 2 == 0) & (nodes < 2 * depth)
    odd = level % 2 == 1
    left, right = np.where(odd, nodes + 2, nodes + 1), np.where(odd, nodes + 1, nodes + 2)
    tree = Tree(np.where(is_split, left, -1), right, odd, np.where(odd, -level, level) * 1.0, level % 3 == 0, nodes / 4)
    return Model(Schema((Input("a"), Input("b"))), Forest.of([tree]), Scoring((0.0,)))


def _inputs(rng, categories, refusals):
    count = rng.integers(1, 7)
    names = rng.permutation(AWKWARD)[:count].tolist() if rng.random() < 0.3 else [f"x{i}" for i in range(count)]
    kinds = [None, None, None, ("red", "Red", "red ", ""), tuple(AWKWARD), (-4.0, 2.5, 10.0, 0.0), (3, 1, 2)]
    return tuple(
        Input(
            name,
            kinds[rng.integers(len(kinds))] if categories else None,
            allows_missing=not refusals or bool(rng.random() < 0.6),
            allows_unseen=not refusals or bool(rng.random() < 0.6),
        )
        for name in names
    )


def _feature(rng, codes):
    source, number = int(rng.integers(len(codes))), float(rng.choice(GRID[1:]))
    coded = [index for index, count in enumerate(codes) if count]
    low, high = sorted(rng.choice([*GRID, -np.inf, np.inf], 2).tolist())
    several = tuple(rng.integers(len(codes), size=rng.integers(1, 4)).tolist())
    choices = [
        f.Fill(source, number),
        f.Band(source, low, high, float(rng.choice([np.nan, number]))),
        f.Scale(source, str(rng.choice(["+", "*", "/"])), float(rng.choice([-3.3, 0.1, 7.0]))),
        f.Round32(source),
        f.Linear(several, tuple(rng.normal(size=len(several)).tolist()), number),
        f.Truncate(source, int(rng.choice([3, 5, 70, 300]))),
        f.Bucket(source, np.union1d(rng.choice(GRID, 4), np.arange(-9, 12) / 2 if len(codes) % 3 == 0 else [])),
    ]
    if coded:
        first, second = rng.choice(coded, 2).tolist()
        choices.append(f.Lookup(first, rng.choice([*GRID, np.nan], codes[first]), float(rng.choice([np.nan, number]))))
        keys = np.unique(rng.integers(min(codes[first] * codes[second], 40), size=9))
        stride = codes[first] if len(codes) % 3 else 2**30
        choices.append(f.Cross((first, second), (1, stride), keys % codes[first] + keys // codes[first] * stride))
    return choices[rng.integers(len(choices))]


def _tree(rng, codes, depth, width, sides, formulas):
    left, levels = [], [0]
    for level in levels:
        splits = level < depth and (level == 0 or rng.random() < 0.8)
        left.append(len(levels) if splits else -1)
        levels += [level + 1] * (2 * splits)
    count, left = len(left), np.array(left)
    feature = rng.integers(len(codes), size=count)
    cut = rng.choice([*GRID, *float32_cut(GRID), np.inf, -np.inf], count)
    sets = {
        node: np.flatnonzero(rng.random(codes[number]) < 0.4)
        for node, number in enumerate(feature)
        if codes[number] and rng.random() < 0.9
    }
    # Eighths add up exactly, so that classes tie.
    value = rng.integers(0, 5, (count, width)) / 8 if rng.random() < 0.4 else rng.normal(size=(count, width))
    return Tree(
        left,
        left + 1,
        feature,
        cut,
        rng.integers(sides, size=count),
        value,
        id=rng.permutation(count) * rng.choice([1, 300]),
        sets=sets,
        left_share=rng.random(count) if sides > Missing.BOTH else None,
        formula=np.where(left < 0, rng.choice([-1, *formulas], count), -1) if formulas else None,
        weight=rng.integers(1, 50, count),
    )


def _scoring(rng, n_trees):
    """A scoring in the manner of some real source, and the width of its leaves."""
    dtype = str(rng.choice(["float64", "float64", "float32"]))
    k = int(rng.integers(3, 6))
    labels = [np.arange(k) * 3 - 1, np.array(AWKWARD[:k]), np.arange(k) / 2][rng.integers(3)]
    two, many = Decision((labels[:2],), (0.0,)), Decision((labels,))
    mean = (s.Arithmetic("/", (float(n_trees),)),)
    binary = (s.Arithmetic("*", (0.4,)), s.Sigmoid(), s.Complement())
    curve = s.Interpolate((np.array([-1.0, 0.0, 0.5, 2.0]),) * 2 * k, (np.array([0.0, 0.0, 0.25, 1.0]),) * 2 * k)
    calibrated = (curve, s.Normalize(k), s.Pool(k), s.Arithmetic("/", (2.0,)))
    link = [s.Exp(), s.Sigmoid(), s.Softplus(), s.SignedSquare(), s.Arithmetic("+", (0.5,))][rng.integers(5)]
    spread = (s.Arithmetic("*", (1.0, 2.0)), s.Exp((1,)))
    choices = [
        (1, 1, {}),
        (1, 1, {"prediction": (link,)}),
        (1, 1, {"raw": mean, "prediction": mean}),
        (2, 2, {"prediction": spread}),
        (k, 1, {"prediction": (s.Sigmoid(), s.Log(), s.Take((2, 0, 0, 1, 2, 0)), s.Sort(3))}),
        (1, 1, {"proba": binary, "decision": two}),
        (2, 1, {"proba": (s.Sigmoid(),), "decision": Decision((np.array([0, 1]),) * 2, (0.0, 0.25))}),
        (k, 1, {"proba": (s.Softmax(k),), "decision": many}),
        (k, k, {"proba": (s.Softmax(k),), "prediction": (s.Softmax(k),), "decision": many}),
        (k, k, {"raw": mean, "proba": mean, "prediction": mean, "decision": many}),
        (k + 2, k + 2, {"raw": mean, "proba": mean, "prediction": mean, "decision": Decision((labels, labels[:2]))}),
        (2 * k, k, {"proba": calibrated, "prediction": calibrated, "decision": many}),
    ]
    if rng.random() < 0.05:
        return Scoring((0.0,), median_weights=tuple(rng.choice([0.5, 1.0, 0.3], n_trees).tolist())), 1
    n_totals, width, fields = choices[rng.integers(len(choices))]
    start = round32(rng.normal(size=n_totals) * rng.integers(2))
    return Scoring(tuple(start.tolist()), dtype, **fields), width
