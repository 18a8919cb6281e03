"""The snapshot shows that old names are there. These calls show that those with an adapter still do their work."""

import json

import msgspec

from kubematrix.bisect.views import FORMAT
from kubematrix.cli import shared
from kubematrix.plugin import settings
from kubematrix.plugin.fleet import Fleet
from kubematrix.report.page import ASSETS, TEMPLATES, render_page
from kubematrix.upgrade.findings import Report
from kubematrix.upgrade.text import as_text
from tests.compat.test_stored_files import STORED


def test_options_as_a_dict(empty_cache, mirror):
    mirror.publish("1.34.1")
    read, backend = settings.resolve({"version": "1.34", "backend": "native", "max_clusters": "2"})
    assert (read.columns[0].version, read.max_clusters, backend.name) == ("1.34.1", 2, "native")
    assert settings.choose_backend({"backend": "native"}).name == "native"
    assert shared.tidy_up() is None


def test_views_and_renamed_classes(tmp_path):
    report = msgspec.convert(json.loads((STORED / "upgrade-format-1.json").read_text()), Report)
    assert as_text(report).startswith("Upgrade 1.")
    assert (FORMAT, Fleet.__name__) == (1, "ClusterManager")
    (tmp_path / "own.html").write_text('{% extends "page.html" %}{% block body %}{{ word }}{% endblock %}')
    assert "hello" in render_page(tmp_path / "own.html", styles=[ASSETS / "matrix.css"], word="hello")
    assert (TEMPLATES / "matrix.html").exists()
