"""The interface between the harness and its back ends."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import ClassVar

import msgspec

from kubematrix.binaries import progress
from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.endpoint import Credentials, Endpoint
from kubematrix.client.evidence import Recorder
from kubematrix.client.health import check_storage
from kubematrix.client.reply import ApiError, condition, has_condition
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.model.needs import FIRST_NEEDS, NEEDS
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version

CONTROL_PLANE = "control-plane"
OWNER_LABEL = "kubematrix/cluster"
"""On every namespace and cluster-wide object that a test makes. Its value is `Access.name`."""


class BackendOptions(msgspec.Struct, frozen=True, kw_only=True):
    """The user's choices. Each back end reads those that concern it."""

    mirror: str | None = None
    binaries: str | None = None
    node_image: str | None = None
    context: str | None = None
    image: str | None = None
    allow_cluster_changes: bool = False
    timeout_scale: float = 1.0
    allow_long_waits: bool = False


class Access(msgspec.Struct, frozen=True, kw_only=True):
    """All that any process on this machine needs to use a cluster, or to end it. Plain values only."""

    name: str
    backend: str
    spec: Spec
    folder: str
    """Its private state directory."""
    kubeconfig: str
    credentials: Credentials | None = None
    image: str = ""
    """The workload image, a busybox."""
    lacks: dict[str, str] = {}
    """Each need that it doesn't meet, with why and how to get it."""
    machines: dict[str, int] = {}
    """CONTROL_PLANE and each node's name, with a process whose namespaces are that machine's."""
    avoided_nodes: list[str] = []
    """Our pods keep off these, as their kubelets are newer than the column's."""
    details: dict[str, str] = {}
    """The back end's own."""

    @property
    def disposable(self) -> bool:
        """It was started for us, and is not someone's own."""
        return self.backend != "existing"


class RunningCluster(ABC):
    def __init__(self, access: Access) -> None:
        self.access = access

    @cached_property
    def api(self) -> Api:
        return Api(self.endpoint())

    def endpoint(self, *, anonymous: bool = False) -> Endpoint:
        assert self.access.credentials
        return Endpoint.local(self.access.credentials, anonymous=anonymous)

    def check_health(self) -> None:
        """Raises ClusterError if the cluster is broken. Called around every test, so it must be cheap."""
        check_storage(self.api)

    def cause_of(self, error: Exception) -> str:
        """A dead component says more than the request that ran into it."""
        try:
            if isinstance(error, NoAnswer | ApiError | WaitExpired):
                self.check_health()
        except ClusterError as cause:
            return str(cause)
        return str(error)

    def check_history(self) -> None:  # noqa: B027
        """Raises ClusterError if a component has died since the start, though it may be back. It may be slow."""

    def check_nodes(self) -> None:
        """Raises ClusterError if the cluster has nodes, and none of them is ready."""
        with suppress(NotRun):  # the user of an existing cluster may not list them
            nodes = self.api.quiet.get("/api/v1/nodes", params={"labelSelector": f"!{OWNER_LABEL}"}).body.get("items")
            if nodes and not any(has_condition(node, "Ready") for node in nodes):
                why = condition(nodes[0], "Ready").get("message", "it has never reported")
                raise ClusterError(f"no node is ready, of {len(nodes)}. {nodes[0]['metadata']['name']}: {why}")

    def check_thoroughly(self) -> None:
        self.check_health()
        self.check_history()
        if self.access.spec.nodes or not self.access.disposable:
            self.check_nodes()

    def check_version(self) -> None:
        found, wanted = self.api.version(), self.access.spec.version
        if (found.line, found.patch) != (wanted.line, wanted.patch):
            raise ClusterError(f"Kubernetes {wanted} was asked for, but the cluster reports {found}.")

    def logs(self) -> dict[str, str]:
        """The end of each component's log, by component."""
        return {}

    def export_logs(self, folder: Path) -> None:
        for component, text in self.logs().items():
            folder.mkdir(parents=True, exist_ok=True)
            (folder / f"{component}.log").write_text(Recorder().scrub(text), encoding="utf-8")

    def program(self, name: str) -> Path:
        """One of the release's own programs, runnable on this machine."""
        raise NotRun(self.access.lacks.get("binaries", f"the {self.access.backend} back end has no {name}"))

    def load_image(self, archive: Path) -> None:
        """Puts an image archive, as `docker save` writes it, on every node."""
        raise NotRun(f"the {self.access.backend} back end can't load images. Push the image to a registry.")

    @abstractmethod
    def keep(self) -> None:
        """Lets the cluster outlive this process, until `kubematrix down`."""

    @abstractmethod
    def stop(self) -> None:
        """Ends the cluster and removes all that it left. Harmless twice, and on a dead cluster."""


class Backend(ABC):
    name: ClassVar[str]
    disposable: ClassVar[bool] = True
    """Its clusters are started for us and deleted afterwards. Otherwise they are someone's own."""
    reads: ClassVar[tuple[str, ...]] = ()
    """The fields of BackendOptions that are for it alone."""
    examines: ClassVar[frozenset[str]] = FIRST_NEEDS
    """The needs that `lacks` has been written to answer for."""

    def __init__(self, options: BackendOptions) -> None:
        self.options = options
        self._cancelled = threading.Event()

    @property
    def cancelled(self) -> threading.Event:
        """Set when the pool that called closes. A start that is under way should then give up."""
        return progress.scope.get() or self._cancelled

    @cancelled.setter
    def cancelled(self, event: threading.Event) -> None:
        self._cancelled = event

    @abstractmethod
    def preflight(self) -> None:
        """Raises Unavailable, with the remedy, if this back end can't work on this machine."""

    def own_version(self) -> Version | None:
        """The one version that it is bound to, if any. --k8s-version may then be left out."""
        return None

    def own_node_version(self) -> Version | None:
        """The release of the kubelets that it is bound to, where that is not the control plane's."""
        return None

    @abstractmethod
    def minors(self) -> list[Version]:
        """The minors worth asking `resolve` for."""

    @abstractmethod
    def resolve(self, wanted: Version) -> Version:
        """The exact release that would be started. Raises Unavailable, listing the choices."""

    @abstractmethod
    def check_gates(self, version: Version, gates: Mapping[str, bool]) -> None:
        """Raises InputError for a gate that can't be set so on this release."""

    @abstractmethod
    def lacks(self) -> dict[str, str]:
        """The needs that no cluster of this back end can meet here, each with why and how to get it."""

    def _unexamined(self) -> dict[str, str]:
        """For `lacks`: a new need is unmet until a back end says that it looks into it."""
        return dict.fromkeys(NEEDS.keys() - self.examines, f"the {self.name} back end can't tell. Use another.")

    def lacks_on(self, node_version: Version) -> dict[str, str]:
        """The further needs that nodes of this release can't meet here."""
        return {}

    def prepare(self, spec: Spec) -> None:  # noqa: B027
        """Fetches what `start` will need. Safe to call from another thread, and twice."""

    @abstractmethod
    def start(self, spec: Spec) -> RunningCluster:
        """Returns a usable cluster, or raises ClusterError with the failing component's log and leaves nothing."""

    @abstractmethod
    def attach(self, access: Access) -> RunningCluster: ...
