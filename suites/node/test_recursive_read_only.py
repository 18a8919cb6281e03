import pytest

from kubematrix.testing import dig

MOUNT = "spec.containers[0].volumeMounts[0]"
AS_ROOT = {"runAsUser": 0, "runAsNonRoot": None}


@pytest.mark.behaviour(
    "node/recursive-read-only",
    gate="RecursiveReadOnlyMounts",
    alpha="1.30",
    default="1.31",
    stable="1.33",
    wants_node=True,
    docs="https://kep.k8s.io/3857",
    seconds=7,
)
def test_recursive_read_only(cluster, namespace, observed):
    """With recursiveReadOnly, a file system that is mounted beneath a read-only volume MUST be read-only too.

    The volume is the folder in which the kubelet has mounted another pod's emptyDir in memory. It takes Linux 5.12.
    """

    def pod(name, volume, mount, **spec):
        container = {"volumeMounts": [{"name": "outer", "mountPath": "/outer", "readOnly": True, **mount}]}
        script = "touch /outer/inner/file 2>&1 && echo written; true"
        return namespace.pod(name, script, container=container, volumes=[{"name": "outer", **volume}], **spec)

    recursive = {"recursiveReadOnly": "Enabled"}
    reply = namespace.try_create(pod("dry", {"emptyDir": {}}, recursive), dry_run=True)
    if reply.dropped(f"{MOUNT}.recursiveReadOnly"):
        return observed.absent("the field was silently dropped")
    reply.require()
    observed.present_so_far("node", "containerd-2", "machines")

    holder = namespace.start(
        namespace.pod(
            "holder",
            container={"volumeMounts": [{"name": "inner", "mountPath": "/inner"}]},
            volumes=[{"name": "inner", "emptyDir": {"medium": "Memory", "sizeLimit": "1Mi"}}],
        )
    )
    folder = {
        "hostPath": {"path": f"/var/lib/kubelet/pods/{holder['metadata']['uid']}/volumes/kubernetes.io~empty-dir"}
    }
    for name, mount in {"recursive": recursive, "control": {}}.items():
        namespace.create(pod(name, folder, mount, nodeName=holder["spec"]["nodeName"], securityContext=AS_ROOT))
    assert namespace.output_of("control") == "written\n"
    if (output := namespace.output_of("recursive")) == "written\n":
        return observed.absent("the API server keeps the field, but the kubelet passes over it")
    assert "Read-only file system" in output
    status = dig(namespace.get("Pod", "recursive"), "status.containerStatuses[0].volumeMounts[0]", {})
    assert status.get("recursiveReadOnly") == "Enabled"
    return observed.present()
