"""What a run under sudo leaves to the calling user, and what it must not give away."""

import os
from pathlib import Path

import pytest

from kubematrix import files, sudo
from kubematrix.report.folder import ReportFolder

pytestmark = pytest.mark.skipif(not files.is_root(), reason="only root can give a file away")
USER = 1234


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A checkout of the calling user's."""
    folder = tmp_path / "home"
    folder.mkdir()
    os.chown(folder, USER, USER)
    monkeypatch.setenv("SUDO_UID", str(USER))
    monkeypatch.setenv("SUDO_GID", str(USER))
    monkeypatch.setattr(files, "_checkout", folder)
    return folder


def write(folder, *names):
    for name in names:
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).touch()


def roots(folder):
    found = [path for path in folder.rglob("*") if path.lstat().st_uid == 0 and not path.is_symlink()]
    return {str(path.relative_to(folder)) for path in found}


def test_the_checkouts_own_leavings_are_handed_back_and_nothing_else(home):
    write(home, ".venv/bin/pip", "reports/bisect/results.json", "src/__pycache__/a.pyc", ".pytest_cache/v/x", "secret")
    os.chown(home / "src", USER, USER)
    sudo.hand_back_checkout()
    assert roots(home) == {"secret"}


def test_a_users_project_gets_what_pytest_left_in_it(home):
    write(home, ".pytest_cache/v/x", ".coverage", "__pycache__/a.pyc", "secret")
    sudo.hand_back_project(home)
    assert roots(home) == {"secret"}


def test_a_checkout_of_roots_stays_roots(home):
    os.chown(home, 0, 0)
    write(home, "reports/index.html")
    sudo.hand_back_checkout()
    assert roots(home) == {"reports", "reports/index.html"}


def test_no_link_leads_it_to_other_files(home, tmp_path):
    system = tmp_path / "system"
    write(system, "file", "__pycache__/file", "linked")
    (home / "reports").mkdir()
    for name in (".venv", "src", "reports/logs"):
        (home / name).symlink_to(system)
    (home / "reports/index.html").symlink_to(system / "file")
    (home / "reports/results.json").hardlink_to(system / "linked")
    os.mkfifo(home / "reports/matrix.md")
    before = roots(system)
    sudo.hand_back_checkout()
    sudo.hand_back_report(home / "reports")
    assert (roots(system), system.stat().st_uid, (home / "reports").stat().st_uid) == (before, 0, USER)


def test_a_folder_that_becomes_a_link_meanwhile_is_not_entered(home, tmp_path, monkeypatch):
    write(tmp_path, "system/file", "home/reports/file")
    real_open = os.open

    def swap_then_open(name, *arguments, **options):
        if name == "reports":
            (home / "reports").rename(home / "moved")
            (home / "reports").symlink_to(tmp_path / "system")
        return real_open(name, *arguments, **options)

    with monkeypatch.context() as patch:
        patch.setattr(os, "open", swap_then_open)
        sudo.hand_back_checkout()
    assert (home / "moved").exists()
    assert {"system", "system/file"} <= roots(tmp_path)


def test_a_report_is_the_users_only_within_a_folder_of_theirs(home, tmp_path):
    ReportFolder(home / "new/report").begin()
    ReportFolder(tmp_path / "elsewhere").begin()
    assert (roots(home), (tmp_path / "elsewhere/results.json").stat().st_uid) == (set(), 0)
    write(home, "logs/kubematrix-1/etcd.log", "logs/other.log", "secret")
    sudo.hand_back_report(home)
    assert roots(home) == {"logs/other.log", "secret"}


def test_root_keeps_its_cache_out_of_a_home_that_sudo_kept(home, monkeypatch):
    monkeypatch.setenv("HOME", str(home))
    for name in ("KUBEMATRIX_CACHE", "XDG_CACHE_HOME"):
        monkeypatch.delenv(name, raising=False)
    assert files.cache_path() == Path("~root/.cache/kubematrix").expanduser().resolve()
