"""Pictures of one tree."""

import math
from functools import cached_property
from pathlib import Path
from typing import Any

from ..importers import load
from ..model.files import replacing, write_text
from . import colours
from .conditions import check_tree, walk
from .scene import Scene, compose
from .spelling import TEMPLATES
from .view import Node, View, one_row
from .wording import PICTURE

_READABLE_NODES, _MOST_NODES = 40, 5_000


class TreePicture:
    """Shows itself in a notebook. SVG and Graphviz text need nothing else; PNG and PDF need matplotlib."""

    def __init__(self, scene: Scene) -> None:
        self.scene = scene

    def __repr__(self) -> str:
        return f"<TreePicture of {len(self.scene.boxes):,} nodes: see it with .save('tree.svg')>"

    def _repr_svg_(self) -> str:
        return self.svg

    @cached_property
    def svg(self) -> str:
        return TEMPLATES.render("tree.svg.j2", scene=self.scene, colours=colours)

    @cached_property
    def dot(self) -> str:
        """The tree in Graphviz's language."""
        return TEMPLATES.render("tree.dot.j2", scene=self.scene, colours=colours)

    def save(self, path: str | Path) -> None:
        """Writes the format that the suffix names: .svg, .png, .pdf, or .dot or .gv for Graphviz."""
        path = Path(path)
        suffix = path.suffix.lower()
        if suffix in (".svg", ".dot", ".gv"):
            write_text(path, self.svg if suffix == ".svg" else self.dot)
        elif suffix in (".png", ".pdf"):
            from .painting import save_scene

            with replacing(path) as draft:
                save_scene(self.scene, draft)
        else:
            raise ValueError(f"a picture is saved as .svg, .png, .pdf, .dot or .gv, not as {path.name!r}")


def plot_tree(
    source: Any,
    *,
    tree: int = 0,
    max_depth: int | None = None,
    row: Any = None,
    show_missing: bool = True,
    ax: Any = None,
) -> TreePicture:
    """Draws one tree down to ``max_depth``, or by default as far as it stays readable.

    The path of ``row`` is marked. With ``ax``, the picture is also painted on those matplotlib axes.
    """
    model = load(source)
    tree = check_tree(model, tree)
    rows = None if row is None else one_row(model.schema, row)
    view = View(model if rows is None else model.for_types(rows.dtypes), PICTURE, show_missing)
    nodes = _nodes(view, tree, max_depth)
    path = () if rows is None else {branch.node for _, branch, _ in walk(view.model, tree, view.values(rows))}
    scene = compose(view, tree, nodes, path)
    if ax is not None:
        from .painting import paint_scene

        paint_scene(scene, ax)
    return TreePicture(scene)


def _nodes(view: View, tree: int, max_depth: int | None) -> list[Node]:
    if max_depth is not None and max_depth < 0:
        raise ValueError(f"max_depth must be 0 or more, not {max_depth}")
    nodes = view.top(tree, _READABLE_NODES) if max_depth is None else view.top(tree, _MOST_NODES, max_depth)
    cut_off_at = [node.depth for node in nodes if not node.children and not view.forest.is_leaf[node.index]]
    # The first split is always there, even if it has too many branches.
    deepest = 0 if len(nodes) > _MOST_NODES else min(cut_off_at, default=math.inf)
    if len(nodes) > _MOST_NODES or deepest < (max_depth or 0):
        raise ValueError(f"a picture holds {_MOST_NODES:,} nodes at most, so max_depth can be up to {deepest} here")
    return nodes
