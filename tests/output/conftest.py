from tests.report.conftest import _tab, browser, tab, visit

__all__ = ["_tab", "browser", "tab", "visit"]
