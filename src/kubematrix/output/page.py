"""Makes a page that stands alone: its styles and scripts are within it, and it may fetch nothing."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kubematrix import __version__
from kubematrix.output.document import Document, spans

if TYPE_CHECKING:
    from jinja2 import Environment

ASSETS = Path(__file__).parent / "assets"
ADDRESS = ASSETS / "address.js"
"""The first script of every page."""


def render_page(template: Path, *, styles: Sequence[Path] = (), scripts: Sequence[Path] = (), **values: Any) -> str:
    """`template` extends "page.html", with the block `title`, and `body` or its parts. base.css precedes `styles`."""
    from markupsafe import Markup

    style = "\n".join(path.read_text(encoding="utf-8") for path in (ASSETS / "base.css", *styles))
    script = "\n".join(path.read_text(encoding="utf-8") for path in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    page = _environment(template.parent).get_template(template.name)
    return page.render(style=Markup(style), script=Markup(script), policy=policy, **values)


def render(document: Document) -> str:
    sections = [
        replace(section, key=section.key or re.sub(r"\W+", "-", section.title.lower()) or f"part-{number}")
        for number, section in enumerate(document.filled_sections, 1)
    ]
    cells = (cell for section in sections if section.table for row in section.table.rows for cell in row)
    in_a_table = {span.section for cell in cells for span in spans(cell)}
    return render_page(
        ASSETS / "document.html",
        styles=[ASSETS / "document.css"],
        scripts=[ADDRESS, ASSETS / "document.js"],
        document=document,
        sections=sections,
        contents=[section for section in sections if section.title and section.key not in in_a_table],
        labels=sorted({item.label.text for section in sections for item in section.items if item.label}),
        spans=spans,
        version=__version__,
        today=date.today(),
    )


@cache
def _environment(folder: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    environment = Environment(
        loader=FileSystemLoader([folder, ASSETS]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["prose"] = _prose
    return environment


def _prose(text: str) -> str:
    """Behaviours put names between backticks."""
    from markupsafe import Markup, escape

    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))
