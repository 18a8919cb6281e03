"""The options that pytest and the kubematrix command share. This loads in every pytest run, so it imports little."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple


class Option(NamedTuple):
    name: str
    """Without its prefix: "version" is --k8s-version, and k8s_version in pytest's configuration."""
    metavar: str | None
    """None for a switch."""
    help: str
    repeated: bool = False
    commands: str = ""
    """Those that take it, besides pytest and kubematrix run."""

    @property
    def flag(self) -> str:
        return f"--k8s-{self.name}"

    @property
    def key(self) -> str:
        return self.name.replace("-", "_")

    @property
    def arguments(self) -> dict[str, Any]:
        """For argparse and pytest's parser alike."""
        common = {"dest": f"kubematrix_{self.key}", "default": None, "help": self.help}
        if self.metavar is None:
            return common | {"action": "store_true"}
        return common | {"action": "append" if self.repeated else "store", "metavar": self.metavar}


_STARTING = "assess check diff bisect upgrade up"
_TESTING = "assess check diff bisect upgrade"

VERSION = Option("version", "VERSIONS", "1.34, v1.34, 1.34.0, 1.33,1.34, 1.29..1.34, supported or all", True, "check")
GATES = Option("feature-gates", "A=true,B=false", "feature gates for every component", True, _STARTING)
BACKEND_OPTIONS = [
    Option("backend", "NAME", "auto (the default), kind, native or existing", commands=_STARTING),
    Option("context", "NAME", "existing: the kubeconfig's context", commands="check diff"),
    Option("image", "IMAGE", "existing: the busybox image that the tests' pods run", commands="diff"),
    Option("allow-cluster-changes", None, "existing: also run tests that change cluster-wide objects", commands="diff"),
    Option("allow-long-waits", None, "existing: also run tests that wait for minutes", commands="diff"),
    Option("node-image", "IMAGE", "kind: the node image", commands="check up"),
    Option("binaries", "DIR", "native: test the Kubernetes programs in this directory", commands="check diff up"),
    Option("mirror", "URL", "a mirror of the official downloads, or none", commands=f"{_STARTING} build-image"),
    Option("timeout-scale", "FACTOR", "multiplies every deadline, for a slow machine (default: 1)", commands=_STARTING),
]
OPTIONS = [
    VERSION,
    *BACKEND_OPTIONS,
    Option("behaviour", "GLOB", "only the behaviours with these ids; a comma list", True, "diff list"),
    Option("tag", "TAG", "only the behaviours with one of these tags, such as breaking", True, "diff list"),
    Option("changed", "A..B", "only the behaviours that should differ between these versions", commands="diff list"),
    Option("shard", "I/N", "only one of N parts of about equal time; kubematrix report merges them", commands="list"),
    GATES,
    Option("component-flag", "COMPONENT:FLAG=VALUE", "a flag for one component, as in apiserver:v=4", True, _STARTING),
    Option("node-version", "VERSION", "native: an older release for the kubelet and kube-proxy", commands="up"),
    Option("known", "FILE", "a file of your own known failures", True),
    Option("baseline", "RESULTS", "earlier results, to show what has changed since", True, "report"),
    Option("report", "DIR", "where the result goes in every form, with logs", commands=f"{_TESTING} report"),
    Option("strict", None, "also fail on known and not-run"),
    Option("keep", None, "leave the clusters on which something failed running", commands=_TESTING),
    Option("max-clusters", "N", "how many may run at once (default: from cores and memory)", commands=_TESTING),
    Option(
        "timeout", "SECONDS", "the deadline of each test (default: 300; with long waits, 1200)", commands="diff bisect"
    ),
]


def options_of(command: str) -> list[Option]:
    return [option for option in OPTIONS if command in ("run", *option.commands.split())]


def names_a_cluster(values: Mapping[str, Any]) -> bool:
    """Whether these options, by key, say what to test. A garbled value counts, so that it reaches its error."""
    named = values.get("version") not in (None, "", ()) or values.get("binaries") or values.get("node_image")
    return bool(named) or "existing" in backend_name(values.get("backend"))


def bare(value: str) -> str:
    """pytest leaves an INI value its quotes and its comment. Not for paths and flags, which may hold either."""
    value = re.split(r"\s#", value)[0].strip()
    quoted = re.fullmatch(r"""(["'])([^"']*)\1""", value)
    return quoted[2] if quoted else value


def backend_name(value: object) -> str:
    return bare(str(value or "auto")).lower()
