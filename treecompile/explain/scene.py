"""A tree as boxes, lines and text with their places, ready for SVG, Graphviz or matplotlib."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import accumulate
from typing import NamedTuple

from . import colours
from .conditions import branches
from .layout import centres, text_width, wrapped
from .outcomes import statistic
from .spelling import counted, number, percent
from .view import Node, View

_MARGIN, _PADDING, _GAP, _DROP, _BAR = 16, 10, 14, 34, 5
_TEXT_WIDTH, _LABEL_WIDTH = 215, 150
_MOST_COUNTS, _MOST_KEYS = 6, 24


class Line(NamedTuple):
    text: str
    size: float = 11.5
    bold: bool = False
    colour: str = colours.MUTED

    @property
    def width(self) -> float:
        return text_width(self.text, self.size, self.bold)

    @property
    def height(self) -> float:
        return self.size * 1.36


@dataclass
class Box:
    """A node, under the ``label`` of the branch that leads to it. (``x``, ``y``) is the middle of its top edge."""

    node: int
    parent: int | None
    label: list[Line]
    lines: list[Line]
    tooltip: str
    fill: str
    stroke: str
    bar: list[tuple[str, float]]
    # Of the line that leads here.
    thickness: float
    is_cut_off: bool
    is_on_path: bool
    x: float = 0
    y: float = 0
    # Where the lines to this level's boxes stop curving, and those to the next level's start to.
    arrival: float = 0
    departure: float = 0

    @property
    def width(self) -> float:
        return max(line.width for line in self.lines) + 2 * _PADDING

    @property
    def height(self) -> float:
        return _height(self.lines) + 14 + (_BAR + 5) * bool(self.bar)

    @property
    def label_height(self) -> float:
        return _height(self.label) + 6 * bool(self.label)

    def texts(self) -> list[tuple[Line, float]]:
        """Each line of the label and of the box, with its baseline."""
        return [*_stacked(self.label, self.y - self.label_height + 2), *_stacked(self.lines, self.y + 7)]

    def bar_parts(self) -> list[tuple[str, float, float, float, float]]:
        """The colour, the top left corner and the size of each part."""
        span, top = self.width - 2 * _PADDING, self.y + self.height - _BAR - 8
        lefts = accumulate((share * span for _, share in self.bar), initial=self.x - span / 2)
        return [(colour, left, top, share * span, _BAR) for (colour, share), left in zip(self.bar, lefts, strict=False)]


class Key(NamedTuple):
    """An entry of the legend, with the left end of its baseline. A caption has no colour."""

    line: Line
    colour: str | None
    x: float
    y: float


@dataclass
class Scene:
    boxes: list[Box]
    keys: list[Key] = field(default_factory=list)
    width: float = 0
    height: float = 0

    def curve(self, box: Box) -> list[tuple[float, float]]:
        """The line from a box's parent: its start, the end of its straight part, a Bézier curve's points, its end."""
        parent = self.boxes[box.parent or 0]
        start, stop = parent.departure, box.arrival
        down = [(parent.x, y) for y in (parent.y + parent.height, start, start + (stop - start) * 0.6)]
        return [*down, *((box.x, y) for y in (stop - (stop - start) * 0.6, stop, box.y - box.label_height))]


def compose(view: View, tree: int, nodes: Sequence[Node], path: Collection[int] = ()) -> Scene:
    """Lays out the ``nodes`` of `View.top`, and marks those in ``path``."""
    position = {node: at for at, node in enumerate(nodes)}
    parents: dict[Node, tuple[int | None, list[Line]]] = {nodes[0]: (None, [])}
    boxes = []
    for at, node in enumerate(nodes):
        title, labels = _test(view, node)
        parents |= {child: (at, label) for child, label in zip(node.children, labels, strict=False)}
        boxes.append(_box(view, node, title, *parents[node], node.index in path))
    slots = [max([box.width, *(line.width for line in box.label)]) for box in boxes]
    xs = centres([[position[child] for child in node.children] for node in nodes], slots, _GAP)
    span = max(x + slot / 2 for x, slot in zip(xs, slots, strict=True))
    keys = _legend(view, tree, nodes, max(span, 420))
    width = max([span + _MARGIN, *(key.x + key.line.width for key in keys)]) + _MARGIN
    levels: list[list[Box]] = [[] for _ in range(nodes[-1].depth + 1)]
    for node, box, x in zip(nodes, boxes, xs, strict=True):
        box.x = x + (width - span) / 2
        levels[node.depth].append(box)
    bottom = _place_levels(levels, keys[-1].y + _MARGIN if keys else _MARGIN, boxes)
    return Scene(boxes, keys, math.ceil(width), math.ceil(bottom + _MARGIN))


def _place_levels(levels: list[list[Box]], y: float, boxes: list[Box]) -> float:
    for level in levels:
        # Long lines need more height, or they would run together.
        reach = max(abs(box.x - boxes[box.parent or 0].x) for box in level)
        arrival = y + min(_DROP + reach / 16, 3 * _DROP) * (level is not levels[0])
        top = arrival + max(box.label_height for box in level)
        y = top + max(box.height for box in level)
        for box in level:
            box.arrival, box.y, box.departure = arrival, top, y
    return y


def _test(view: View, node: Node) -> tuple[str, list[list[Line]]]:
    """A node's title, and the label of each branch. A test with two plain sides is a question, answered yes or no."""
    if view.forest.is_leaf[node.index]:
        return node.outcome.text, []
    wording = view.wording
    ways = [child.conditions for child in node.children] or [way.conditions for way in branches(view.model, node.index)]
    features = list(dict.fromkeys(feature for way in ways for feature in way))
    name = ", ".join(wording.subjects[feature].name for feature in features)
    if len(features) > 1:
        return name, [_label(wording.rule(way.values())) for way in ways]
    phrases = [wording.phrase(way[features[0]]) for way in ways]
    if len(ways) > 2 or not all(phrase.test for phrase in phrases):
        return name, [_label(phrase.test, phrase.extras) if phrase.test else _label(str(phrase)) for phrase in phrases]
    otherwise = [extra for extra in phrases[1].extras if extra != "unseen"]
    return wording.phrase(ways[0][features[0]], name).test, [_label("yes", phrases[0].extras), _label("no", otherwise)]


def _label(text: str, extras: Sequence[str] = ()) -> list[Line]:
    asides = [Line(f"or {extra}", 10) for extra in extras]
    return [*_wrapped(Line(text, 12, colour=colours.INK), _LABEL_WIDTH), *asides]


def _box(view: View, node: Node, title: str, parent: int | None, label: list[Line], is_on_path: bool) -> Box:
    is_leaf, share = view.forest.is_leaf[node.index], view.share(node.index)
    lines = [Line(title, 13, True, colours.INK), *(Line(fact) for fact in _facts(view, node) if fact)]
    return Box(
        node=node.index,
        parent=parent,
        label=label,
        lines=[part for line in lines for part in _wrapped(line, _TEXT_WIDTH)],
        tooltip=f"{'Leaf' if is_leaf else 'Node'} {view.forest.id[node.index]}: {title}",
        fill=colours.fill(node.outcome),
        stroke=colours.tint(colours.hue(node.outcome), 0.9 if is_leaf else 0.55),
        bar=colours.bar(node.outcome),
        thickness=1.2 + 6 * min(share, 1) if share >= 0 else 1.5,
        is_cut_off=not is_leaf and not node.children,
        is_on_path=is_on_path,
    )


def _facts(view: View, node: Node) -> Iterator[str]:
    """The lines under a node's title. One that the model has no figure for is empty."""
    outcome, is_leaf = node.outcome, view.forest.is_leaf[node.index]
    if is_leaf:
        yield view.outcomes.purity_text(outcome)
    else:
        answer = outcome.text if outcome.is_label else f"value {outcome.text}"
        yield ", ".join(filter(None, [answer, percent(outcome.purity)]))
    yield view.support(node.index)
    yield _counts(view, node)
    if not math.isnan(impurity := statistic(view.forest, "impurity", node.index)):
        yield f"impurity {number(round(impurity, 12), 3)}"
    if not is_leaf and not node.children:
        yield f"… {counted(view.forest.leaves_under[node.index], 'leaf', 'leaves')} below"


def _counts(view: View, node: Node) -> str:
    """The weight of each class, in the order of the legend."""
    weight, shares = view.weight(node.index), node.outcome.shares
    if not view.outcomes.holds_shares or math.isnan(weight) or len(shares) > _MOST_COUNTS:
        return ""
    return " | ".join(number(round(share * weight, 1)) for share in shares)


def _legend(view: View, tree: int, nodes: Sequence[Node], width: float) -> list[Key]:
    classes, n_trees = view.outcomes.classes, view.forest.n_trees
    feeds = view.outcomes.feeds(tree)
    caption = f"Tree {tree} of {n_trees:,}" + f", which adds to {feeds}" * bool(feeds)
    entries: list[tuple[str, str | None]] = [(caption, None)] * (n_trees > 1)
    leanings = sorted({node.outcome.leaning for node in nodes if node.outcome.leaning is not None})
    shown = range(len(classes)) if leanings and len(classes) <= _MOST_KEYS else leanings[:_MOST_KEYS]
    entries += [(classes[at], colours.class_colour(at)) for at in shown]
    keys, x, y = [], 0.0, _MARGIN + 11.0
    for text, colour in entries:
        line, swatch = Line(" ".join(wrapped(text, 400, 12)), 12), 16 * bool(colour)
        if x and x + swatch + line.width > width:
            x, y = 0, y + 19
        keys.append(Key(line, colour, _MARGIN + x + swatch, y))
        x += swatch + line.width + 16
    return keys


def _wrapped(line: Line, width: float) -> list[Line]:
    return [line._replace(text=text) for text in wrapped(line.text, width, line.size, line.bold)]


def _height(lines: Sequence[Line]) -> float:
    return sum(line.height for line in lines)


def _stacked(lines: Sequence[Line], top: float) -> list[tuple[Line, float]]:
    return [(line, top + _height(lines[:at]) + line.size) for at, line in enumerate(lines)]
