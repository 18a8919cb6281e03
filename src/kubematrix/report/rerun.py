"""The command that runs one cell again."""

import shlex

from kubematrix.model.behaviours import Behaviour
from kubematrix.model.gates import format_switches
from kubematrix.model.results import Column


def rerun_command(behaviour: Behaviour, column: Column) -> str:
    options = ["--k8s-version", column.version, *(["--k8s-backend", column.backend] if column.backend else [])]
    if test := behaviour.test:
        words = ["pytest", node_id(test, column.version), *options]
    else:
        words = ["kubematrix", "run", *options, "--k8s-behaviour", behaviour.id]
    return shlex.join([*words, *settings_of(column)])


def node_id(test: str, version: str) -> str:
    """In the id of a test with parameters of its own, the version is the last one."""
    return f"{test[:-1]}-{version}]" if test.endswith("]") else test


def settings_of(column: Column) -> list[str]:
    """The options by which this column's clusters differ from the default ones."""
    words = ["--k8s-feature-gates", format_switches(column.gates)] if column.gates else []
    for component, flags in column.flags.items():
        for name, value in flags.items():
            words += ["--k8s-component-flag", f"{component}:{name}={value}"]
    return [*words, "--k8s-node-version", column.node_version] if column.node_version else words
