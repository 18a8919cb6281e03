"""The options that pytest and the kubematrix command share. This loads in every pytest run, so it imports little."""

import re
from typing import Any, NamedTuple


class Option(NamedTuple):
    name: str
    """Without its prefix: "version" is --k8s-version, and k8s_version in pytest's configuration."""
    metavar: str | None
    """None for a switch."""
    help: str
    repeated: bool = False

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


VERSION = Option("version", "VERSIONS", "1.34, v1.34, 1.34.0, 1.33,1.34, 1.29..1.34, supported or all", True)
GATES = Option("feature-gates", "A=true,B=false", "feature gates for every component", True)

BACKEND_OPTIONS = [
    Option("backend", "NAME", "auto (the default), kind, native or existing"),
    Option("context", "NAME", "existing: the kubeconfig's context"),
    Option("image", "IMAGE", "existing: the busybox image that the tests' pods run"),
    Option("allow-cluster-changes", None, "existing: also run the tests that change cluster-wide objects"),
    Option("node-image", "IMAGE", "kind: the node image"),
    Option("binaries", "DIR", "native: test the Kubernetes programs in this folder"),
    Option("mirror", "URL", "a mirror of the official Kubernetes downloads, or none"),
    Option("timeout-scale", "FACTOR", "multiplies every deadline, for a slow machine or cluster (default: 1)"),
]

OPTIONS = [
    VERSION,
    *BACKEND_OPTIONS,
    Option("behaviour", "GLOB", "run only the behaviours with these ids", True),
    GATES,
    Option("component-flag", "COMPONENT:FLAG=VALUE", "a flag for one component, as in apiserver:v=4", True),
    Option("node-version", "VERSION", "native: an older release for the kubelet and kube-proxy"),
    Option("known", "FILE", "a file of your own known failures", True),
    Option("baseline", "RESULTS", "earlier results, to show what has changed since", True),
    Option("report", "DIR", "where results.json, index.html and logs go (default: reports)"),
    Option("strict", None, "also fail on known and not-run"),
    Option("keep", None, "leave the clusters on which a test failed running"),
    Option("max-clusters", "N", "how many clusters may run at once on a machine (default: from cores and memory)"),
    Option("timeout", "SECONDS", "the deadline of each test (default: 300)"),
]


def bare(value: str) -> str:
    """pytest leaves an INI value its quotes and its comment. Not for paths and flags, which may hold either."""
    value = re.split(r"\s#", value)[0].strip()
    quoted = re.fullmatch(r"""(["'])([^"']*)\1""", value)
    return quoted[2] if quoted else value


def backend_name(value: object) -> str:
    return bare(str(value or "auto")).lower()
