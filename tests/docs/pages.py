"""Reads the manual's pages as GitHub renders them."""

import re
from collections import Counter

from markdown_it import MarkdownIt

from tests.support.product import ROOT

PAGES = sorted(
    path for pattern in ("*.md", "docs/**/*.md", "scripts/*.md", "examples/*/*.md") for path in ROOT.glob(pattern)
)


def _tokens(page):
    return MarkdownIt("commonmark").enable("table").parse(page.read_text(encoding="utf-8"))


def code_blocks(page):
    """The language and the text of each."""
    return [(token.info, token.content) for token in _tokens(page) if token.type == "fence"]


def commands_in(block):
    return [line for line in block.replace("\\\n", "").splitlines() if line.strip()]


def links(page):
    inline = [child for token in _tokens(page) for child in token.children or ()]
    return [target for child in inline if (target := child.attrGet("href") or child.attrGet("src"))]


def anchors(page):
    tokens, seen, found = _tokens(page), Counter(), set()
    for index, token in enumerate(tokens):
        if token.type == "heading_open":
            title = "".join(child.content for child in tokens[index + 1].children)
            slug = re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-")
            found.add(f"{slug}-{seen[slug]}" if seen[slug] else slug)
            seen[slug] += 1
    return found
