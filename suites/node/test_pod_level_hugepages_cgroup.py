import pytest

from .pod_level import DOCS, MIB, cgroup_limit, pod_with


@pytest.mark.behaviour(
    "node/pod-level-hugepages-cgroup", gate="PodLevelResources", default="1.34", wants_node=True, docs=DOCS, seconds=4
)
def test_pod_level_hugepages_cgroup(cluster, namespace, observed):
    """A container with no huge page limit MUST get its pod's in its cgroup, and can take that many pages, no more."""
    resources = {"limits": {"hugepages-2Mi": "4Mi", "memory": "64Mi"}}
    reply = namespace.try_create(pod_with(namespace, "huge", resources), dry_run=True)
    if reply.dropped("spec.resources"):
        return observed.absent("the field was silently dropped")
    if reply.status == 422 and 'Unsupported value: "hugepages-2Mi"' in reply.message:
        return observed.absent("a pod can't have huge pages")
    assert reply.require()["spec"]["resources"]["limits"] == resources["limits"]
    # Not present_so_far: with the gate on, 1.33 keeps the field too, and only the node tells the sides apart.
    cluster.require("node", "hugetlb")

    mount = {"volumeMounts": [{"name": "pages", "mountPath": "/pages"}]}
    volumes = [{"name": "pages", "emptyDir": {"medium": "HugePages"}}]
    pod = pod_with(namespace, "huge", resources, container=mount, volumes=volumes)
    pod["spec"]["securityContext"]["fsGroup"] = pod["spec"]["securityContext"]["runAsUser"]  # else only root may write
    namespace.start(pod)
    limit = cgroup_limit(namespace, "huge", "hugetlb.2MB.max", "hugetlb/hugetlb.2MB.limit_in_bytes")
    if limit == 0:
        return observed.absent("the container's limit is 0")
    assert limit == 4 * MIB
    assert namespace.exec("huge", f"fallocate -l {4 * MIB} /pages/all").status == 0
    assert "No space left" in namespace.exec("huge", f"fallocate -l {2 * MIB} /pages/more").stderr
    return observed.present()
