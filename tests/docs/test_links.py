"""Every link within the manual leads somewhere, and every page can be reached."""

import re
from functools import cache
from urllib.parse import unquote, urlsplit

from tests.docs import pages
from tests.support.product import ROOT

anchors = cache(pages.anchors)


@cache
def local_links(page):
    """The file and the anchor of each."""
    parts = [part for part in map(urlsplit, pages.links(page)) if not part.scheme]
    return [((page.parent / unquote(part.path)).resolve() if part.path else page, part.fragment) for part in parts]


def broken_links(page):
    return [
        f"{page.name}: {target}#{anchor}"
        for target, anchor in local_links(page)
        if not target.exists() or (anchor and (target.suffix != ".md" or anchor not in anchors(target)))
    ]


def test_every_link_and_anchor_resolves():
    assert [link for page in pages.PAGES for link in broken_links(page)] == []


def test_a_missing_file_and_a_missing_anchor_are_found(tmp_path):
    (page := tmp_path / "a.md").write_text(
        "# What's `new`?\n\n[fine](#whats-new) ![lost](b.png)\n\n| a |\n|---|\n| [lost](a.md#old) |\n"
    )
    assert broken_links(page) == [f"a.md: {tmp_path}/b.png#", f"a.md: {page}#old"]


def test_every_page_can_be_reached_from_the_readme():
    reached, ahead = set(), [ROOT / "README.md"]
    while ahead:
        reached.add(page := ahead.pop())
        targets = {target / "README.md" if target.is_dir() else target for target, _ in local_links(page)}
        ahead += targets.intersection(pages.PAGES) - reached
    assert set(pages.PAGES) - reached == set()


def test_the_pages_that_the_code_names_exist():
    sources = [path for pattern in ("src/**/*.py", "suites/**/*.py", "scripts/*/*") for path in ROOT.glob(pattern)]
    text = "\n".join(path.read_text(errors="replace") for path in sources if path.is_file())
    named = set(re.findall(r"(?<![\w/])docs/[\w/-]+\.md", text))
    assert named
    assert [name for name in named if not (ROOT / name).exists()] == []
