import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .workloads import parked_pod


@pytest.mark.behaviour(
    "regressions/binding-ignores-uid",
    docs=pull(105913),
    known=KnownBug(
        versions="..1.22, 1.25.0..1.25.8, 1.26.0..1.26.3",
        symptom="binding for the old pod bound the new one",
        reason="A binding's UID is ignored, so a decision for one pod can bind its successor. Fixed in 1.23, and "
        "broken again in 1.25.",
        link=pull(105913),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.25.3",
    ),
)
def test_binding_ignores_uid(namespace, observed):
    """A binding that names another pod's UID MUST NOT bind the pod that now has its name."""
    old = namespace.create(parked_pod(namespace, "reused"))["metadata"]["uid"]
    namespace.delete("Pod", "reused", grace_seconds=0)
    new = namespace.create(parked_pod(namespace, "reused"))["metadata"]["uid"]

    def bind(uid):
        binding = {"metadata": {"name": "reused", "uid": uid}, "target": {"kind": "Node", "name": namespace.name}}
        return namespace.api.request("POST", namespace.path("Pod", "reused", "binding"), binding)

    try:
        stale = bind(old)
        assert not stale.ok, "the binding for the old pod bound the new one"
        assert stale.status == 409, stale
        bind(new).require()
    finally:
        namespace.try_delete("Pod", "reused", grace_seconds=0)  # no kubelet will confirm that it has stopped
    observed.present()
