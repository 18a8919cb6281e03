"""kubematrix run: pytest on the bundled suites."""

import os
from argparse import ArgumentParser, Namespace

import pytest

from kubematrix.cli.shared import add_options, values
from kubematrix.files import bundled, cache_folder
from kubematrix.model.errors import InputError
from kubematrix.plugin.options import OPTIONS, backend_name


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "pytest's own options work too, such as -k, -x, --lf, -n 0 and --junitxml."
    add_options(parser, OPTIONS)


def run(options: Namespace) -> int:
    given = values(options)
    if not (given["version"] or given["binaries"] or backend_name(given["backend"]) == "existing"):
        raise InputError("name a version to test, as in: kubematrix run --k8s-version 1.34")
    return pytest.main([*suite_arguments(), *options.pytest_arguments])


def suite_arguments() -> list[str]:
    """Has pytest run the bundled suites, whatever configuration the current folder holds."""
    suites = bundled("suites")
    return [
        str(suites),
        f"--config-file={os.devnull}",
        f"--rootdir={suites.parent}",
        f"--confcutdir={suites}",
        f"--override-ini=cache_dir={cache_folder('pytest')}",
        "--tb=short",
    ]
