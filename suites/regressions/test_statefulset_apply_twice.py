import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .workloads import deployment


@pytest.mark.behaviour(
    "regressions/statefulset-apply-twice",
    docs=pull(87721),
    known=KnownBug(
        versions="1.17.0..1.17.2",
        symptom="unchanged claim template was refused",
        reason="A claim template loses its apiVersion and kind, so applying a StatefulSet a second time is refused.",
        link=pull(87721),
        measured="1.17.2",
    ),
)
def test_statefulset_apply_twice(namespace, observed):
    """A StatefulSet MUST accept its own claim template again, when that states its apiVersion and kind."""
    claim = {
        "apiVersion": "v1",
        "kind": "PersistentVolumeClaim",
        "metadata": {"name": "data"},
        "spec": {"accessModes": ["ReadWriteOnce"], "resources": {"requests": {"storage": "1Mi"}}},
    }
    manifest = deployment(namespace, "store") | {"kind": "StatefulSet"}
    manifest["spec"] |= {"serviceName": "store", "volumeClaimTemplates": [claim]}
    namespace.create(manifest)
    reply = namespace.try_patch("StatefulSet", "store", {"spec": {"volumeClaimTemplates": [claim]}}, style="strategic")
    assert not reply.refused("spec", "Forbidden"), "the unchanged claim template was refused as a change"
    reply.require()
    observed.present()
