import pytest

from kubematrix.parts.own_components import Exited, own_apiserver
from kubematrix.testing import ApiVersion

from . import dra

OLD = "resource.k8s.io/v1beta1"
KINDS = ("DeviceClass", "ResourceClaim", "ResourceClaimTemplate", "ResourceSlice")


@pytest.mark.behaviour(
    "node/dra-v1beta1-removed",
    default="1.38",
    introduced="1.32",
    needs="binaries",
    apart=True,
    breaking=True,
    remedy="Use resource.k8s.io/v1, where a request's fields are under `exactly`, and a device has no `basic`.",
    affects=ApiVersion(OLD, KINDS),
    docs=[dra.DOCS, "https://kep.k8s.io/4381"],
    unverified="1.38 has not run. It is the release that the API server's warning names for the removal.",
    seconds=8,
)
def test_dra_v1beta1_removed(cluster, observed):
    """An API server MUST NOT serve resource.k8s.io/v1beta1, even when --runtime-config asks for it."""
    old = {"apiVersion": OLD, "kind": "DeviceClass", "metadata": {"name": "gpu"}, "spec": {}}
    try:
        with own_apiserver(cluster, {"runtime-config": f"{OLD}=true"}) as server:
            reply = server.admin.request("POST", f"/apis/{OLD}/deviceclasses", old)
    except Exited as refusal:
        assert "resource.k8s.io" in refusal.log.partition("\nUsage:")[0][-1000:], refusal
        how = "the server refuses to start with it"
    else:
        if reply.ok:
            return observed.absent(f"it is served. {' '.join(reply.warnings)}".strip())
        assert reply.status == 404, reply
        how = "it is 404"
    observed.affected(old, control=old | {"apiVersion": "resource.k8s.io/v1"})
    return observed.present(how)
