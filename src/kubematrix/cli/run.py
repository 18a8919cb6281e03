"""kubematrix run: pytest on the bundled suites."""

import os
from argparse import ArgumentParser, Namespace
from dataclasses import replace
from pathlib import Path

import pytest

from kubematrix.cli.arguments import add_forms, add_options, read_options
from kubematrix.cli.destinations import Destinations
from kubematrix.cli.output import tell
from kubematrix.files import bundled, cache_folder
from kubematrix.model.errors import InputError
from kubematrix.options.flags import OPTIONS


def configure(parser: ArgumentParser) -> None:
    parser.epilog = "The report goes to reports/ by default. pytest's own options work too, such as -k, -x and -n 0."
    add_forms(parser, with_files=("html",))
    add_options(parser, OPTIONS)


def run(options: Namespace) -> int:
    try:
        given, destinations = read_options(options), Destinations(options)
    except InputError as error:  # with pytest's status, as for the errors that it finds itself
        tell(f"ERROR: {error}")
        return pytest.ExitCode.USAGE_ERROR
    if not given.names_a_cluster:
        raise InputError("name a version to test, as in: kubematrix run --k8s-version 1.34")
    if destinations.form == "text" and not options.html:
        return pytest.main([*suite_arguments(), *given.to_argv(), *options.pytest_arguments])

    from kubematrix.cli.report import matrix_views
    from kubematrix.report.inputs import load_baselines
    from kubematrix.runner import run_tests

    baselines, arguments = load_baselines(given.baseline), replace(given, report=None).to_argv()
    with destinations:
        status, results, _ = run_tests([*arguments, *options.pytest_arguments], given.report or Path("reports"))
        if results:
            destinations.write({**matrix_views(results, baselines), "text": str})  # pytest has shown the text
    return status


def suite_arguments() -> list[str]:
    """Has pytest run the bundled suites, whatever configuration the current directory holds."""
    suites = bundled("suites")
    return [
        str(suites),
        f"--config-file={os.devnull}",
        f"--rootdir={suites.parent}",
        f"--confcutdir={suites}",
        f"--override-ini=cache_dir={cache_folder('pytest')}",
        "--tb=short",
        "-pno:asyncio",  # where it is installed, each process would warn that it has no configuration
    ]
