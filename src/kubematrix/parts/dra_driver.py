"""A Dynamic Resource Allocation driver that offers made-up GPUs to a real scheduler and kubelet."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from kubematrix.parts import rpc
from kubematrix.parts.kubelet_plugins import delete_pods, described_by_cdi, node_machine, registered
from kubematrix.testing import Cluster, ClusterError, Namespace, Object, dig, has_condition

__all__ = ["DraDriver", "dra_api_version", "dra_driver", "drops_claims"]

_CLAIMS = {"claims": (1, [{"namespace": (1, str), "uid": (2, str), "name": (3, str)}])}
_DEVICE = {"requests": (1, [str]), "pool": (2, str), "device": (3, str), "cdi_ids": (4, [str])}
_PREPARED = {"claims": (1, rpc.MapOf({"devices": (1, [_DEVICE])}))}
_UNPREPARED = {"claims": (1, rpc.MapOf({}))}
_AHEAD_OF_AUTHORIZER = "no relationship found between node"
"""The kubelet saw its new pod before the API server's node authorizer did."""
_VERSIONS = ("v1", "v1beta1")
"""Of the API group and of the kubelet's service alike."""


def dra_api_version(cluster: Cluster) -> str | None:
    """The version of resource.k8s.io that the driver would use, if the cluster serves one."""
    candidates = (f"resource.k8s.io/{version}" for version in _VERSIONS)
    return next((version for version in candidates if cluster.serves(f"{version}/ResourceSlice")), None)


def drops_claims(namespace: Namespace) -> bool:
    """Whether a pod's claims are dropped. With the gate off they are, though 1.34 still serves the API."""
    pod = namespace.pod("user", resourceClaims=[{"name": "gpu", "resourceClaimName": "shared"}])
    return namespace.try_create(pod, dry_run=True).dropped("spec.resourceClaims")


class DraDriver:
    def __init__(self, cluster: Cluster, namespace: Namespace, node: str, api_version: str) -> None:
        self.name = f"gpu.{namespace.name}.test"
        """Of the driver, and of the DeviceClass that selects its devices."""
        self.node = node
        self.prepared: dict[str, list[str]] = {}
        """The devices of each claim that the kubelet has prepared and not yet released."""
        self._api, self._namespace, self._api_version = cluster.api.quiet, namespace, api_version

    def claim(self, name: str) -> Object:
        """The manifest of a ResourceClaim for one device."""
        wanted = {"deviceClassName": self.name}
        request = {"name": "gpu", **({"exactly": wanted} if self._api_version.endswith("/v1") else wanted)}
        return self._object("ResourceClaim", name, {"devices": {"requests": [request]}})

    def pod(self, name: str, claim: str, script: str | None = None) -> Object:
        """As `namespace.pod`, for a pod whose container uses this claim."""
        return self._namespace.pod(
            name,
            script,
            container={"resources": {"claims": [{"name": "gpu"}]}},
            resourceClaims=[{"name": "gpu", "resourceClaimName": claim}],
        )

    def wait_ready(self, pod: str) -> Object:
        """As `namespace.wait_ready`. Fails at once, with the cause, if the kubelet can't prepare the pod's claims."""

        def ready(found: Object) -> bool:
            events = self._namespace.events(pod)
            failures = [event for event in events if event["reason"] == "FailedPrepareDynamicResources"]
            for failure in failures:
                assert _AHEAD_OF_AUTHORIZER in failure["message"], failure["message"]
            # The kubelet would try again only after a minute or more, unless the pod changes.
            attempts = {"kubematrix/attempts": str(sum(failure.get("count") or 1 for failure in failures))}
            if failures and not attempts.items() <= dig(found, "metadata.annotations", {}).items():
                self._namespace.patch("Pod", pod, {"metadata": {"annotations": attempts}})
            return has_condition(found, "Ready")

        return self._namespace.wait("Pod", pod, ready, "to be ready")

    def _offer(self, devices: list[str]) -> list[Object]:
        extra: Object = {} if self._api_version.endswith("/v1") else {"basic": {}}
        pool = {
            "driver": self.name,
            "nodeName": self.node,
            "pool": {"name": self.node, "generation": 1, "resourceSliceCount": 1},
            "devices": [{"name": device, **extra} for device in devices],
        }
        selection = {"selectors": [{"cel": {"expression": f'device.driver == "{self.name}"'}}]}
        return [self._object("DeviceClass", self.name, selection), self._object("ResourceSlice", self.name, pool)]

    def _object(self, kind: str, name: str, spec: Object) -> Object:
        return {"apiVersion": self._api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}

    def _prepare(self, request: Object) -> Object:
        return {"claims": {claim["uid"]: {"devices": self._devices_of(claim)} for claim in request["claims"]}}

    def _devices_of(self, claim: Object) -> list[Object]:
        path = f"/apis/{self._api_version}/namespaces/{claim['namespace']}/resourceclaims/{claim['name']}"
        results = dig(self._api.get(path).require(), "status.allocation.devices.results", [])
        ours = [result for result in results if result["driver"] == self.name]
        self.prepared[claim["name"]] = [result["device"] for result in ours]
        return [
            {
                "requests": [result["request"]],
                "pool": result["pool"],
                "device": result["device"],
                "cdi_ids": [f"{self.name}/gpu={result['device']}"],
            }
            for result in ours
        ]

    def _unprepare(self, request: Object) -> Object:
        for claim in request["claims"]:
            self.prepared.pop(claim["name"], None)
        return {"claims": {claim["uid"]: {} for claim in request["claims"]}}


@contextmanager
def dra_driver(
    cluster: Cluster, namespace: Namespace, *, count: int = 1, node: str | None = None
) -> Iterator[DraDriver]:
    """Offers gpu-0, gpu-1... on one node. A container finds each of its own as /dev/NAME, which reads like /dev/zero.

    At the end, the namespace's pods that have claims are deleted.
    """
    cluster.require("cluster-changes")
    if not (api_version := dra_api_version(cluster)):
        raise ClusterError("the DRA driver needs resource.k8s.io/v1 or v1beta1. Check dra_api_version(cluster) first.")
    machine = node_machine(cluster, node)
    driver = DraDriver(cluster, namespace, machine.name, api_version)
    cluster.stand_in("a DRA driver")
    cluster.api.note("note", f"ours: the DRA driver {driver.name}, whose GPUs are made up")
    devices = [f"gpu-{number}" for number in range(count)]
    handlers: rpc.Handlers = []
    for version in _VERSIONS:
        service = f"/k8s.io.kubelet.pkg.apis.dra.{version}.DRAPlugin"
        handlers.append((rpc.Method(f"{service}/NodePrepareResources", _CLAIMS, _PREPARED), driver._prepare))
        handlers.append((rpc.Method(f"{service}/NodeUnprepareResources", _CLAIMS, _UNPREPARED), driver._unprepare))

    with ExitStack() as stack:
        stack.enter_context(described_by_cdi(machine, driver.name, devices))
        services = [f"{version}.DRAPlugin" for version in _VERSIONS]
        stack.enter_context(registered(cluster, machine, "DRAPlugin", driver.name, services, handlers))
        for thing in driver._offer(devices):
            cluster.create(thing)
        stack.callback(delete_pods, namespace, lambda pod: dig(pod, "spec.resourceClaims"))
        yield driver
