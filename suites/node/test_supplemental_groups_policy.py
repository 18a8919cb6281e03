import pytest

from kubematrix.parts.images import load_busybox_with
from kubematrix.testing import dig

FILES = {"etc/passwd": b"ada:x:1207:1207::/:/bin/sh\n", "etc/group": b"ada:x:1207:\nhidden:x:5309:ada\n"}


@pytest.mark.behaviour(
    "node/supplemental-groups-policy",
    gate="SupplementalGroupsPolicy",
    alpha="1.31",
    default="1.33",
    stable="1.35",
    wants_node=True,
    breaking=True,
    remedy="Upgrade the runtime of each node whose status.features.supplementalGroupsPolicy is not true: it now "
    "rejects pods with the policy Strict.",
    docs="https://kep.k8s.io/3619",
    seconds=6,
    unverified="The rejection by a node whose runtime lacks the feature is not tested.",
)
def test_supplemental_groups_policy(cluster, namespace, observed):
    """Under supplementalGroupsPolicy Strict, a container MUST NOT get the groups that its image gives the user."""
    image = f"localhost/kubematrix/groups:{namespace.name}"

    def pod(policy):
        user = {"runAsUser": 1207, "runAsGroup": 1207, "supplementalGroups": [4201], "supplementalGroupsPolicy": policy}
        return namespace.pod(policy.lower(), "id -G", container={"image": image}, securityContext=user)

    field = "spec.securityContext.supplementalGroupsPolicy"
    reply = namespace.try_create(
        namespace.pod("a", securityContext={"supplementalGroupsPolicy": "Strict"}), dry_run=True
    )
    if reply.dropped(field):
        return observed.absent("the field was silently dropped")
    assert dig(reply.require(), field) == "Strict"
    observed.present_so_far("node", "containerd-2", "machines")

    load_busybox_with(cluster, image, FILES)
    for policy in ("Merge", "Strict"):
        namespace.create(pod(policy))
    merged, strict = (sorted(map(int, namespace.output_of(name).split())) for name in ("merge", "strict"))
    assert merged == [1207, 4201, 5309]
    if strict == merged:
        return observed.absent("the API server keeps the field, but the kubelet passes over it")
    assert strict == [1207, 4201]
    user = dig(namespace.get("Pod", "strict"), "status.containerStatuses[0].user.linux", {})
    assert (user.get("uid"), sorted(user.get("supplementalGroups", []))) == (1207, strict)
    return observed.present()
