"""The metrics APIs that an autoscaler reads, with the test's own figures.

They are served as custom resources. Unlike a server behind an APIService, those can't become unavailable and stall
everyone's discovery, and any number of tests can use them at once.
"""

from collections.abc import Mapping

from kubematrix.client.crds import wait_served
from kubematrix.parts.background import now
from kubematrix.testing import Cluster, Namespace, NotRun, Object, dig

__all__ = ["EXTERNAL_METRIC", "report_external", "report_usage"]

EXTERNAL_METRIC = "demand"
"""There is only one, as a metric is a resource of its API, and a kind can have but one resource."""
_VERSION = "v1beta1"
_CONTROLLER = {"kind": "ServiceAccount", "namespace": "kube-system", "name": "horizontal-pod-autoscaler"}


def report_usage(cluster: Cluster, namespace: Namespace, pod: str, usage: Mapping[str, Mapping[str, str]]) -> None:
    """Sets what a pod uses, by container and then by resource."""
    head = _serve(cluster, "metrics.k8s.io", "pods", "PodMetrics")
    labels = dig(namespace.get("Pod", pod), "metadata.labels", {})
    containers = [{"name": name, "usage": dict(used)} for name, used in usage.items()]
    sample = {"timestamp": now(), "window": "30s", "containers": containers}
    namespace.apply(head | {"metadata": {"name": pod, "labels": labels}} | sample)


def report_external(cluster: Cluster, namespace: Namespace, value: str) -> None:
    """Sets the external metric for this namespace."""
    group, metric = "external.metrics.k8s.io", EXTERNAL_METRIC
    head = _serve(cluster, group, metric, "ExternalMetricValue")
    # The controller's own role has this only in later releases. Before, each adapter brought it along.
    rbac = {"apiVersion": "rbac.authorization.k8s.io/v1", "metadata": {"name": "external-metrics"}}
    namespace.apply(rbac | {"kind": "Role", "rules": [{"apiGroups": [group], "resources": ["*"], "verbs": ["list"]}]})
    role = {"apiGroup": "rbac.authorization.k8s.io", "kind": "Role", "name": "external-metrics"}
    namespace.apply(rbac | {"kind": "RoleBinding", "roleRef": role, "subjects": [_CONTROLLER]})
    namespace.apply(head | {"metadata": {"name": metric}, "metricName": metric, "timestamp": now(), "value": value})


def _serve(cluster: Cluster, group: str, plural: str, kind: str) -> Object:
    """Returns the apiVersion and kind of its objects."""
    cluster.require("cluster-changes")
    if dig(cluster.find("APIService", f"{_VERSION}.{group}"), "spec.service"):
        raise NotRun(f"the cluster has a server of its own for {group}, whose figures a test can't set.")
    cluster.stand_in("a metrics API")

    def define(lasting: Cluster) -> None:
        schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
        definition = {
            "kind": "CustomResourceDefinition",
            "metadata": {"name": f"{plural}.{group}", "annotations": {"api-approved.kubernetes.io": "unapproved"}},
            "spec": {
                "group": group,
                "scope": "Namespaced",
                "names": {"kind": kind, "plural": plural},
                "versions": [{"name": _VERSION, "served": True, "storage": True, "schema": schema}],
            },
        }
        conflict = wait_served(lasting.api, lasting.create(definition))
        assert not conflict, conflict

    cluster.once(f"kubematrix: {group}", define)
    return {"apiVersion": f"{group}/{_VERSION}", "kind": kind}
