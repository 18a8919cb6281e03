import pytest

from kubematrix.testing import KnownBug, dig

from .checks import answered, pull
from .workloads import parked_pod

TABLE = {"Accept": "application/json;as=Table;v=v1;g=meta.k8s.io"}


@pytest.mark.behaviour(
    "regressions/pod-table-panic",
    needs=["cluster-changes"],
    docs=pull(124906),
    known=KnownBug(
        versions="1.28.0..1.28.10, 1.29.0..1.29.5, 1.30.0..1.30.1",
        symptom="closed the connection with no reply",
        reason="Printing a pod panics when its status names an init container that its spec lacks.",
        link=pull(124906),
        measured="1.29.4",
    ),
)
def test_pod_table_panic(namespace, observed):
    """A pod whose status names an init container that its spec lacks MUST still be printed as a table.

    On an affected release, `kubectl get pods --all-namespaces` fails for everyone while that pod exists.
    """
    namespace.create(parked_pod(namespace, "odd"))
    stray = {"name": "stray", "image": "stray", "imageID": "", "ready": False, "restartCount": 0}
    try:
        namespace.patch("Pod", "odd", {"status": {"initContainerStatuses": [stray]}}, subresource="status")
        table = answered(lambda: namespace.api.get(namespace.path("Pod", "odd"), headers=TABLE)).require()
    finally:
        namespace.delete("Pod", "odd", grace_seconds=0)
    assert dig(table, "rows[0].cells[0]") == "odd"
    observed.present()
