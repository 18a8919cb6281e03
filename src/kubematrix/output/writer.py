"""The four forms of a result."""

import json
from typing import Literal

import msgspec

from kubematrix.output.document import Document

Form = Literal["text", "json", "markdown", "html"]


def to_json(result: object) -> str:
    # Through the standard library, which can write a file name that is not UTF-8.
    return json.dumps(msgspec.to_builtins(result, order="deterministic"), indent=1) + "\n"


def render(document: Document, form: Form, *, colour: bool = False) -> str:
    """JSON is made from the result itself, by `to_json`."""
    from kubematrix.output import markdown, page, text

    if form == "text":
        return text.render(document, colour=colour)
    return {"markdown": markdown.render, "html": page.render}[form](document)
