"""The pytest plugin. It loads in every pytest run, and does nothing more until a version is asked for."""

import argparse
import os
import warnings
from collections.abc import Generator
from contextlib import ExitStack, suppress
from typing import Any

import pytest

from kubematrix.options.flags import OPTIONS, VERSION, names_a_cluster
from kubematrix.options.flags import backend_name as backend_name
from kubematrix.plugin import private
from kubematrix.plugin.debugging import is_watched
from kubematrix.plugin.fixtures import cluster, kubematrix_case, module_cluster, namespace, observed, session_cluster

__all__ = ["cluster", "kubematrix_case", "module_cluster", "namespace", "observed", "session_cluster"]
_VERSIONS = pytest.StashKey[list[str]]()
_GIVEN = pytest.StashKey[dict[str, Any]]()


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("kubematrix", "behaviours of Kubernetes on real clusters")
    for option in OPTIONS:
        if option is not VERSION:
            group.addoption(option.flag, **option.arguments)
        parser.addini(f"k8s_{option.key}", f"default of {option.flag}", default=None)
    parser.addini("k8s_testpaths", "used instead of testpaths when a Kubernetes version is asked for", type="args")


@pytest.hookimpl(wrapper=True, specname="pytest_load_initial_conftests")
def pytest_announce_workers(early_config: pytest.Config, args: list[str]) -> Generator[None]:
    """pytest-cov decides in this hook whether there will be workers, from the options as they are known so far."""
    options = early_config.known_args_namespace
    if getattr(options, "cov_source", None):
        _read_versions(early_config, args)
        _add_workers(options, _read(early_config, options))
    return (yield)


@pytest.hookimpl(tryfirst=True)
def pytest_load_initial_conftests(early_config: pytest.Config, parser: pytest.Parser, args: list[str]) -> None:
    # pytest-kubernetes registers --k8s-version too. Ours comes last, gives way, and reads its values itself.
    group = parser.getgroup("kubematrix")
    if not private.is_flag_taken(parser, VERSION.flag):
        group.addoption(VERSION.flag, **VERSION.arguments)
    _read_versions(early_config, args)


def _read_versions(early_config: pytest.Config, args: list[str]) -> None:
    if any(str(word).startswith(VERSION.flag) for word in args):
        reader = argparse.ArgumentParser(add_help=False, allow_abbrev=False, exit_on_error=False)
        reader.add_argument(VERSION.flag, action="append", default=[])
        with suppress(argparse.ArgumentError):  # pytest's own parser reports it
            early_config.stash[_VERSIONS] = reader.parse_known_args(map(str, args))[0].k8s_version


def given(config: pytest.Config) -> dict[str, Any]:
    """Each option's value, from the command line or else from pytest's configuration."""
    if _GIVEN not in config.stash:
        config.stash[_GIVEN] = _read(config, config.option)
    return dict(config.stash[_GIVEN])


def _read(config: pytest.Config, options: argparse.Namespace) -> dict[str, Any]:
    flags = {one.key: getattr(options, f"kubematrix_{one.key}", None) for one in OPTIONS}
    flags["version"] = config.stash.get(_VERSIONS, None)
    return {key: _setting(config, key) if value is None else value for key, value in flags.items()}


def _setting(config: pytest.Config, key: str) -> Any:
    """TOML may hold a list, a number or a boolean, of which pytest takes only some, and warns of others."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return config.getini(f"k8s_{key}")
    except (TypeError, pytest.UsageError):
        import tomllib

        assert config.inipath
        document = tomllib.loads(config.inipath.read_text(encoding="utf-8"))
        table = document.get("pytest") or document["tool"]["pytest"]
        return table.get("ini_options", table)[f"k8s_{key}"]


def _is_active(config: pytest.Config) -> bool:
    return names_a_cluster(given(config)) and not (config.option.help or config.option.version or config.option.markers)


@pytest.hookimpl(wrapper=True)
def pytest_cmdline_main(config: pytest.Config) -> Generator[None, Any, Any]:
    if _is_active(config) and not hasattr(config, "workerinput"):
        _add_workers(config.option, given(config))
    return (yield)


def _add_workers(options: argparse.Namespace, values: dict[str, Any]) -> None:
    is_left_to_us = getattr(options, "numprocesses", 0) is None and not options.tx
    if is_left_to_us and names_a_cluster(values) and not (options.collectonly or is_watched(options)):
        from kubematrix.backends.concurrency import default_workers

        options.numprocesses = default_workers(values["version"])


class _Restart:
    """pytest looks for its root directory before it knows our options, and takes their values for test paths."""

    def __init__(self, arguments: list[str]) -> None:
        self._arguments = arguments

    @pytest.hookimpl(tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> int | None:
        if hasattr(config, "workerinput"):
            return None
        return pytest.main(self._arguments, config.invocation_params.plugins and list(config.invocation_params.plugins))


@pytest.hookimpl(specname="pytest_load_initial_conftests")
def pytest_restart_if_misled(early_config: pytest.Config) -> None:
    words = [str(word) for word in early_config.invocation_params.args]
    with_values = {option.flag for option in OPTIONS if option.metavar}
    joined: list[str] = []
    for word in words:
        # The report's directory exists by the time that xdist's workers read these words.
        if joined and joined[-1] in with_values and (joined[-1] == "--k8s-report" or os.path.exists(word)):  # noqa: PTH110
            joined[-1] += f"={word}"
        else:
            joined.append(word)
    if joined != words:
        early_config.pluginmanager.register(_Restart(joined))


def _refuse_misspelt_settings(config: pytest.Config) -> None:
    # pytest only warns of them, and without its version or its strictness the run could end green.
    ours = {f"k8s_{option.key}".removesuffix("s"): f"k8s_{option.key}" for option in OPTIONS}
    for key in sorted(private.unknown_settings(config)):
        if meant := ours.get(key.lower().replace("-", "_").replace("behavior", "behaviour").removesuffix("s")):
            raise pytest.UsageError(f"unknown setting {key} in pytest's configuration. Write {meant}.")


def pytest_configure(config: pytest.Config) -> None:
    _refuse_misspelt_settings(config)
    config.addinivalue_line(
        "markers", "behaviour(id, ...): a row of the Kubernetes matrix, with its timeline and needs"
    )
    if _is_active(config):
        from kubematrix.binaries import cache
        from kubematrix.plugin.activation import activate

        run = ExitStack()
        run.enter_context(cache.one_run())
        config.add_cleanup(run.close)
        activate(config, given(config))
    elif stray := [option.flag for option in OPTIONS if config.getoption(f"kubematrix_{option.key}", None)]:
        if not (config.option.help or config.option.markers):
            raise pytest.UsageError(f"{stray[0]} needs a version to test. Add --k8s-version, as in --k8s-version 1.34.")
