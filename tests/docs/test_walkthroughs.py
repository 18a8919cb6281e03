"""Does what each walk-through tells its reader to do, in an empty directory and on real clusters.

A `sh` block is run, and each command must exit 0 unless it ends in "# exits N". A `text` block is an excerpt of what
the block before it printed. Any other block is a file, which its first line names.

KUBEMATRIX_WALK_FROM=wheel or =git first installs the last commit in that way, into a fresh environment. With the
wheel, no run is narrowed.
"""

import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

from kubematrix.binaries.releases import Releases
from kubematrix.model.versions import Version
from tests.docs import pages
from tests.support.product import NEIGHBOURS, ROOT, kubematrix, needs_node, run

WALKTHROUGHS = sorted(ROOT.glob("docs/walkthroughs/*.md"))
QUICK = ["-n2", *(f"-pno:{name}" for name in ("hypothesispytest", *NEIGHBOURS))]
NARROWED = {"distribution": "certificate_requests or exec_and_logs or limit_range"}
"""By page: pytest's -k for its runs, where all their tests would take minutes."""
SOURCE = os.environ.get("KUBEMATRIX_WALK_FROM")


def shows(output, excerpt):
    """Whether the lines appear in this order. "..." stands for any text, and a patch release for any of its minor."""
    printed = (" ".join(line.split()) for line in output.splitlines())
    wanted = [re.escape(" ".join(line.split())) for line in excerpt.splitlines() if line.strip(". ")]
    patterns = [re.sub(r"(1\\\.\d+\\\.)\d+", r"\1\\d+", line).replace(r"\ \.\.\.", ".*") for line in wanted]
    return all(any(re.search(pattern, line) for line in printed) for pattern in patterns)


class Terminal:
    """Each command has a shell of its own, so that none runs after one that went wrong. Exports carry over."""

    def __init__(self, folder, variables):
        self.folder, self.variables = folder / "work", variables
        self.folder.mkdir()
        self._exports = folder / "exports"

    def type(self, command):
        script = f'{command}\nstatus=$?; env -0 >"$1"; exit $status'
        done = run(["bash", "-c", script, "bash", self._exports], self.folder, self.variables)
        status = re.search(r"# exits (\d+)$", command)
        assert done.status == (int(status[1]) if status else 0), f"$ {command}\n{done}"
        self.variables = dict(pair.split("=", 1) for pair in self._exports.read_text().split("\0") if pair)
        print(f"$ {command}\n{done.stderr}{done.stdout}")
        return done.stderr + done.stdout


@pytest.fixture(scope="module")
def programs(tmp_path_factory):
    """The directory with the reader's kubematrix, pytest and python."""
    if not SOURCE:
        return Path(sys.executable).parent
    assert SOURCE in ("wheel", "git"), "KUBEMATRIX_WALK_FROM must be wheel or git."
    folder = tmp_path_factory.mktemp(SOURCE)
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    pip, package = [folder / "venv/bin/python", "-I", "-m", "pip", "--quiet"], f"git+{ROOT.as_uri()}"
    env = os.environ | {"SUDO_UID": str(ROOT.stat().st_uid)}  # or root's git refuses the clone of sudo's caller
    if SOURCE == "wheel":
        subprocess.run([*pip, "wheel", "--no-deps", "--wheel-dir", folder, package], env=env, check=True)
        package = next(folder.glob("kubematrix-*.whl"))
    subprocess.run([*pip, "install", package], env=env, check=True)
    return folder / "venv/bin"


@pytest.fixture
def terminal(page, programs, cache, tmp_path):
    releases = Releases()
    kubectl = releases.program(releases.resolve(Version(1, 33)), "kubectl")
    variables = {
        "PATH": os.pathsep.join(map(str, [programs, kubectl.parent, os.environ["PATH"]])),
        "HOME": str(tmp_path),
        "COLUMNS": "200",
        "PYTEST_ADDOPTS": " ".join([*QUICK, f"-k '{NARROWED.get(page.stem, '')}'"]),
    }
    if SOURCE:
        variables["PYTHONPATH"] = ""
    if SOURCE == "wheel":
        del variables["PYTEST_ADDOPTS"]
    yield Terminal(tmp_path, variables)
    ended = kubematrix("down", "--all", cwd=tmp_path)
    assert "no cluster was left running" in ended.stdout, ended


@pytest.mark.real
@needs_node
@pytest.mark.parametrize("page", WALKTHROUGHS, ids=lambda page: page.stem)
def test_a_walkthrough_works_as_written(page, terminal):
    output = ""
    for language, text in pages.code_blocks(page):
        if language == "sh":
            output = "".join(map(terminal.type, pages.commands_in(text)))
        elif language == "text":
            assert shows(output, text), f"The page shows:\n{text}\nThe commands printed:\n{output}"
        else:
            name = re.match(r"# (\S+)\n", text)
            assert name, f"This block's first line names no file:\n{text}"
            (terminal.folder / name[1]).write_text(text)
    assert output


@pytest.mark.parametrize(
    ("excerpt", "shown"),
    [("on 1.34.0\n...\n2 ... failed", True), ("on 1.33.3", False), ("failed\non", False), ("3 tests", False)],
)
def test_an_excerpt_must_be_in_the_output(excerpt, shown):
    assert shows("on   1.34.3\nmore\n2 tests failed", excerpt) is shown
