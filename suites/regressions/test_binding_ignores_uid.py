import pytest

from .checks import pull
from .workloads import parked_pod


@pytest.mark.behaviour("regressions/binding-ignores-uid", docs=pull(105913))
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
