"""Devices on a node without a kubelet, for what the scheduler and the controllers do with claims."""

from contextlib import contextmanager

from kubematrix.parts.dra_driver import dra_api_version, drops_claims
from kubematrix.parts.fake_nodes import fake_nodes
from kubematrix.testing import dig

DOCS = "https://kubernetes.io/docs/concepts/scheduling-eviction/dynamic-resource-allocation/"
NO_CLAIMS = "a pod can have no claims"
MARKER = {"also_gates": "DynamicResourceAllocation", "needs": ["controllers", "cluster-changes"]}


def takes_claims(cluster, namespace):
    return bool(dra_api_version(cluster)) and not drops_claims(namespace)


class Pool:
    """Devices and requests are given as v1 has them, and rewritten where only v1beta1 is served."""

    def __init__(self, cluster, namespace, node):
        self.cluster, self.namespace, self.node = cluster, namespace, node
        self.driver = f"gpu.{namespace.name}.test"
        self.api_version = dra_api_version(cluster)
        self._is_beta = self.api_version.endswith("beta1")

    def object(self, kind, name, spec):
        return {"apiVersion": self.api_version, "kind": kind, "metadata": {"name": name}, "spec": spec}

    def device_class(self, name=None, **spec):
        """It selects the devices of the driver whose name it has."""
        name = name or self.driver
        selectors = [{"cel": {"expression": f'device.driver == "{name}"'}}]
        return self.object("DeviceClass", name, {"selectors": selectors, **spec})

    def slice(self, devices, *, name="devices", generation=1, count=1, **spec):
        """`devices` has each one's fields, by its name."""
        listed = [{"name": name, **({"basic": own} if self._is_beta else own)} for name, own in devices.items()]
        pool = {"name": self.node, "generation": generation, "resourceSliceCount": count}
        spec |= {"driver": self.driver, "nodeName": self.node, "pool": pool, "devices": listed or None}
        return self.object("ResourceSlice", f"{name}.{self.driver}", spec)

    def offer(self, devices):
        """Returns the first device as it was stored."""
        self.cluster.create(self.device_class())
        device = self.cluster.create(self.slice(devices))["spec"]["devices"][0]
        return device["basic"] if self._is_beta else device

    def offer_instead(self, devices, generation):
        changed = self.slice(devices, generation=generation)
        self.cluster.patch("ResourceSlice", changed["metadata"]["name"], {"spec": changed["spec"]})

    def request(self, name="gpu", *, where=None, **fields):
        """`where` is a condition on `attributes`, the driver's own."""
        fields["deviceClassName"] = self.driver
        if where:
            expression = where.replace("attributes", f'device.attributes["{self.driver}"]')
            fields["selectors"] = [{"cel": {"expression": expression}}]
        return {"name": name, **(fields if self._is_beta else {"exactly": fields})}

    def claim(self, name, *requests, **devices):
        return self.object("ResourceClaim", name, {"devices": {"requests": requests or [self.request()], **devices}})


class PoolOnNode(Pool):
    def __init__(self, cluster, namespace, nodes):
        super().__init__(cluster, namespace, nodes.names[0])
        self.nodes = nodes

    def ask(self, name, *requests, pod=None, **devices):
        """Creates a claim, and a pod of the same name that uses it."""
        self.namespace.create(self.claim(name, *requests, **devices))
        uses = {"resources": {"claims": [{"name": "gpu"}]}}
        claims = [{"name": "gpu", "resourceClaimName": name}]
        self.namespace.create(self.nodes.pod(name, container=uses, resourceClaims=claims, **(pod or {})))

    def given(self, name):
        """The one device of this claim, once its pod is bound."""
        self.nodes.wait_bound(name)
        (result,) = dig(self.namespace.get("ResourceClaim", name), "status.allocation.devices.results")
        assert (result["driver"], result["pool"]) == (self.driver, self.node), result
        return result

    def wait_refused(self, name):
        """It proves little until another pod has shown that the scheduler knows the devices."""
        self.nodes.wait_unschedulable(name, "cannot allocate all claims")

    def report(self, name, device, **status):
        """Writes what a driver would tell of a claim's device."""
        patch = {"status": {"devices": [{"driver": self.driver, "pool": self.node, "device": device, **status}]}}
        return self.namespace.try_patch("ResourceClaim", name, patch, subresource="status")

    def is_evicted(self, name):
        pod = self.namespace.find("Pod", name)
        return not pod or bool(dig(pod, "metadata.deletionTimestamp"))


@contextmanager
def device_pool(cluster, namespace):
    with fake_nodes(cluster, namespace) as nodes:
        cluster.stand_in("a DRA driver")
        yield PoolOnNode(cluster, namespace, nodes)


def true_condition(type):
    return {
        "type": type,
        "status": "True",
        "reason": "Done",
        "message": "",
        "lastTransitionTime": "2025-01-01T00:00:00Z",
    }
