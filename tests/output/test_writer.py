import json
from html.parser import HTMLParser

import pytest

from kubematrix.output import writer
from kubematrix.output.document import Document, Item, Section, Span, Table, code
from tests.output.samples import DOCUMENTS


def everywhere(text):
    line = [text, code(text), Span(text, tone="bad"), Span(text, section="key")]
    section = Section(
        text, Table([text], [[line]]), [Item(line, text, [line], breaking=True, facts={text: line})], [text], key="key"
    )
    return Document("check", text, text, "bad", [text], [section])


def tags_in(page):
    tags, parser = [], HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.append(tag)
    parser.feed(page)
    return tags


def test_anybodys_text_stays_text_in_every_form():
    hostile, plain = everywhere("<img src=x>|[a](b)\x1b[2J"), everywhere("plain")
    assert tags_in(writer.render(hostile, "html")) == tags_in(writer.render(plain, "html"))
    assert "\x1b" not in writer.render(hostile, "text")
    outside_code = "".join(writer.render(hostile, "markdown").split("`")[::2])
    assert [outside_code.count(f"\\{sign}") - outside_code.count(sign) for sign in "<["] == [0, 0]


@pytest.mark.parametrize("form", ["text", "markdown", "html"])
def test_no_form_leaves_a_part_out(form):
    item = Item("p-line", "p-aside", ["p-detail"], facts={"p-name": "p-fact"})
    section = Section("p-heading", Table(["p-head"], [["p-cell"]]), [item], ["p-note"])
    shown = writer.render(Document("check", "p-title", "p-answer", "good", ["p-summary"], [section]), form)
    parts = ["title", "answer", "summary", "heading", "head", "cell", "line", "aside", "detail", "name", "fact", "note"]
    assert [part for part in parts if f"p-{part}" not in shown.lower()] == []


def test_json_can_name_a_file_that_is_not_utf_8():
    assert json.loads(writer.to_json({"file": "caf\udce9.yaml"}).encode()) == {"file": "caf\udce9.yaml"}


@pytest.mark.parametrize("command", ["assess", "check", "upgrade"])
def test_every_finding_has_a_remedy(command):
    items = [item for section in DOCUMENTS[command].sections for item in section.items if item.label.tone != "good"]
    assert items and all(item.facts["remedy"] for item in items)
