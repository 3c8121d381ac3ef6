"""Renders the Jinja2 templates, which hold all generated text."""

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any

import jinja2

_PACKAGE = Path(__file__).parent
# A wheel carries the templates inside the package, and a checkout beside it.
_FOLDER = _PACKAGE / "templates" if (_PACKAGE / "templates").is_dir() else _PACKAGE.parent / "templates"


class Templates:
    """The templates of one folder, with the filters that write its language's literals."""

    def __init__(self, folder: str, filters: Mapping[str, Callable[..., Any]] | None = None) -> None:
        self._environment = jinja2.Environment(
            loader=jinja2.FileSystemLoader(_FOLDER / folder),
            undefined=jinja2.StrictUndefined,
            autoescape=jinja2.select_autoescape(["html.j2", "svg.j2"], default_for_string=False),
            trim_blocks=True,
            lstrip_blocks=True,
            keep_trailing_newline=True,
            auto_reload=False,
        )
        self._environment.filters.update(filters or {})
        self._environment.globals["zip"] = zip
        self._environment.filters["kind"] = lambda value: type(value).__name__

    def render(self, template: str, /, **context: Any) -> str:
        return self._environment.get_template(template).render(context)

    def macros(self, template: str, /, **context: Any) -> Any:
        """An object whose attributes are the template's macros."""
        return self._environment.get_template(template).make_module(context)
