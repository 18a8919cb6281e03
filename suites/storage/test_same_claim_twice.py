import shutil

import pytest

from kubematrix.testing import dig

from .driven import NEEDS
from .volumes import bind_new_volume, on_node


@pytest.mark.behaviour(
    "storage/same-claim-twice",
    default="1.35",
    needs=NEEDS,
    follows="node",
    docs="https://kubernetes.io/docs/concepts/storage/persistent-volumes/#claims-as-volumes",
    seconds=15,
)
def test_same_claim_twice(cluster, namespace, observed):
    """A pod with two volumes that name one claim MUST start, and see the same files under both mounts.

    An old kubelet says nothing for two minutes. So it counts as stuck once three later pods, which name the claim only
    once, have run in turn while it hasn't begun. The volume is a hostPath, which such a pod needs no driver to let go.
    """
    node = cluster.nodes()[0]["metadata"]["name"]
    path = f"/var/lib/{namespace.name}"
    bind_new_volume(cluster, namespace, "data", hostPath={"path": path}, nodeAffinity=on_node(node))

    def create(name, script, volumes):
        mounts = [{"name": volume, "mountPath": f"/{volume}"} for volume in volumes]
        sources = [{"name": volume, "persistentVolumeClaim": {"claimName": "data"}} for volume in volumes]
        namespace.create(namespace.pod(name, script, container={"volumeMounts": mounts}, volumes=sources))

    def has_begun():
        state = dig(namespace.get("Pod", "twice"), "status.containerStatuses[0].state", {})
        assert state, "the kubelet has not taken the pod up"
        return "waiting" not in state or any(event["reason"] == "Pulled" for event in namespace.events("twice"))

    folder = cluster.machine(node).path(path)
    folder.mkdir()
    try:
        folder.chmod(0o777)
        create("twice", f"echo {namespace.name} > /a/note && cat /b/note", "ab")
        for name in ("first", "second", "third"):
            create(name, "touch /a/control", "a")
            namespace.output_of(name)
            if has_begun():
                assert namespace.output_of("twice", judged=True) == f"{namespace.name}\n"
                return observed.present()
        assert not (folder / "note").exists()
        return observed.absent("the pod stays in ContainerCreating")
    finally:
        namespace.try_delete("Pod", "twice", grace_seconds=0)
        shutil.rmtree(folder)
