"""What a cluster is to be. Tests with an equal spec share one cluster."""

import hashlib
import re
from collections.abc import Iterable
from typing import Any

import msgspec

from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.gates import apis_for, format_switches
from kubematrix.model.versions import Version

COMPONENTS = ("apiserver", "controller-manager", "scheduler", "kubelet", "proxy")
FILES = "{files}"
"""In a flag's value: the directory in which the component finds `Setup.files`."""


class Setup(msgspec.Struct, frozen=True, kw_only=True, omit_defaults=True):
    """How a cluster differs from the default one."""

    gates: dict[str, bool] = {}
    runtime_config: dict[str, bool] = {}
    flags: dict[str, dict[str, str]] = {}
    """By component, then by flag name without its dashes."""
    env: dict[str, dict[str, str]] = {}
    """By component, then by variable."""
    kubelet_config: dict[str, Any] = {}
    """Top-level fields of the KubeletConfiguration."""
    proxy_config: dict[str, Any] = {}
    """Top-level fields of the KubeProxyConfiguration."""
    files: dict[str, str] = {}
    """Text files by name. A flag refers to one as "{files}/NAME"."""
    sysctls: dict[str, str] = {}
    """Of each node's own network, as net.ipv4.ip_forward. They are set before its kubelet and kube-proxy start."""

    def __post_init__(self) -> None:
        for component in (*self.flags, *self.env):
            if component not in COMPONENTS:
                raise unknown_choice("component", component, COMPONENTS)
        for name, value in self.sysctls.items():
            if not (re.fullmatch(r"net(\.[\w-]+)+", name) and re.fullmatch(r"[\w ,-]+", value)):
                raise InputError(
                    f"a Setup can't set the sysctl {name} to {value!r}. Only those of net.* are a node's own."
                )
        for name in self.files:
            if name in ("", ".", "..") or "/" in name or "\\" in name:
                raise InputError(f"{name!r} can't name a file of a Setup. Use a plain name, with no directory.")

    def __or__(self, other: "Setup") -> "Setup":
        """Both together. Where they disagree, `other` wins."""

        def by_component(ours: dict[str, dict[str, str]], theirs: dict[str, dict[str, str]]) -> Any:
            return {name: ours.get(name, {}) | theirs.get(name, {}) for name in ours | theirs}

        return Setup(
            gates=self.gates | other.gates,
            runtime_config=self.runtime_config | other.runtime_config,
            flags=by_component(self.flags, other.flags),
            env=by_component(self.env, other.env),
            kubelet_config=self.kubelet_config | other.kubelet_config,
            proxy_config=self.proxy_config | other.proxy_config,
            files=self.files | other.files,
            sysctls=self.sysctls | other.sysctls,
        )


class Spec(msgspec.Struct, frozen=True, kw_only=True):
    release: str
    """An exact release, as a back end resolved it."""
    nodes: int = 1
    """0 is the control plane alone."""
    controllers: bool = True
    """False is etcd and the API server alone."""
    node_release: str | None = None
    """The kubelet's and kube-proxy's release, where it is not the control plane's."""
    setup: Setup = Setup()
    sealed: bool = False
    """On kind: its nodes and pods can reach nothing outside it, not even a registry."""
    default_storage: bool = False
    """It has a default StorageClass that provisions, as a published image of kind has in any case."""

    @property
    def version(self) -> Version:
        return Version.parse(self.release)

    @property
    def node_version(self) -> Version:
        return Version.parse(self.node_release or self.release)

    @property
    def key(self) -> str:
        """Equal for equal specs, in every process, and safe as a file name."""
        digest = hashlib.sha256(msgspec.json.encode(self, order="sorted")).hexdigest()
        return f"{self.release}-{digest[:8]}"

    def flags_for(self, component: str, files_folder: str) -> dict[str, str]:
        """The flags that this spec adds to a component. The kubelet and kube-proxy get gates by their files."""
        flags = {}
        if self.setup.gates and component not in ("kubelet", "proxy"):
            flags["feature-gates"] = format_switches(self.setup.gates)
        apis = apis_for(self.setup.gates, self.version) | self.setup.runtime_config
        if apis and component == "apiserver":
            flags["runtime-config"] = format_switches(apis)
        own = self.setup.flags.get(component, {})
        return flags | {name: value.replace(FILES, files_folder) for name, value in own.items()}


def parse_component_flags(values: Iterable[str]) -> dict[str, dict[str, str]]:
    """Reads values such as controller-manager:controllers=*,-endpointslice."""
    flags: dict[str, dict[str, str]] = {}
    for value in values:
        component, colon, flag = value.partition(":")
        name, equals, setting = flag.lstrip("-").partition("=")
        if not (colon and name and equals):
            raise InputError(f"{value!r} is not a component flag. Write COMPONENT:FLAG=VALUE, as in apiserver:v=4.")
        if name == "feature-gates":
            raise InputError("set feature gates with --k8s-feature-gates, so that the expectations follow them.")
        flags.setdefault(component.removeprefix("kube-"), {})[name] = setting
    return flags
