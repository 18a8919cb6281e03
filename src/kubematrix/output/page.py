"""Makes a page that stands alone: its styles and scripts are within it, and it may fetch nothing."""

import base64
import hashlib
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kubematrix.output.document import Document, spans

if TYPE_CHECKING:
    from jinja2 import Environment

ASSETS = Path(__file__).parent / "assets"


def render_page(template: Path, *, styles: Sequence[Path] = (), scripts: Sequence[Path] = (), **values: Any) -> str:
    """`template` extends "page.html", with the blocks `title` and `body`. base.css comes before `styles`."""
    from markupsafe import Markup

    style = "\n".join(path.read_text(encoding="utf-8") for path in (ASSETS / "base.css", *styles))
    script = "\n".join(path.read_text(encoding="utf-8") for path in scripts)
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = f"default-src 'none'; img-src data:; style-src 'unsafe-inline'; script-src 'sha256-{digest}'"
    page = _environment(template.parent).get_template(template.name)
    return page.render(style=Markup(style), script=Markup(script), policy=policy, **values)


def render(document: Document) -> str:
    style, script = ASSETS / "document.css", ASSETS / "document.js"
    is_searchable = any(section.items for section in document.sections)
    return render_page(
        ASSETS / "document.html", styles=[style], scripts=[script] * is_searchable, document=document, spans=spans
    )


@cache
def _environment(folder: Path) -> "Environment":
    from jinja2 import Environment, FileSystemLoader, StrictUndefined

    return Environment(
        loader=FileSystemLoader([folder, ASSETS]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
