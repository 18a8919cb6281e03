import pytest

from kubematrix.testing import Field, ObjectsWith

from . import dra

LABEL, OLD_LABEL = "resource.kubernetes.io/admin-access", "resource.k8s.io/admin-access"


@pytest.mark.behaviour(
    "node/dra-admin-access",
    gate="DRAAdminAccess",
    default="1.34",
    stable="1.36",
    docs=[dra.DOCS, "https://kep.k8s.io/5018"],
    seconds=4,
    breaking=True,
    remedy=f"Users of the alpha: give each namespace that has the label {OLD_LABEL} the label {LABEL} too.",
    affects=ObjectsWith(
        f'metadata.labels."{OLD_LABEL}"', "true", kind="Namespace", unless=Field(f'metadata.labels."{LABEL}"', "true")
    ),
    harm="may-stop",
    **dra.MARKER,
)
def test_dra_admin_access(cluster, namespace, observed):
    """A claim with adminAccess MUST get a device that is in use, and be refused unless its namespace has the label
    resource.kubernetes.io/admin-access.

    The alpha took no label in 1.32, and another in 1.33.
    """
    if not dra.takes_claims(cluster, namespace):
        return observed.absent(dra.NO_CLAIMS)

    def labelled(label):
        return cluster.patch("Namespace", namespace.name, {"metadata": {"labels": {label: "true"}}})

    with dra.device_pool(cluster, namespace) as pool:
        request = pool.request(adminAccess=True)
        with_old_label = labelled(OLD_LABEL)
        reply = namespace.try_create(pool.claim("monitor", request), dry_run=True)
        if reply.ok:
            kept = "adminAccess" in str(reply.body["spec"])
            return observed.absent("the alpha's label is enough" if kept else "the field is dropped")
        assert reply.refused("spec.devices.requests", LABEL), reply
        observed.affected(with_old_label, control=labelled(LABEL))

        pool.offer({"gpu-0": {}})
        pool.ask("holder")
        assert not pool.given("holder").get("adminAccess")
        pool.ask("rival")
        pool.wait_refused("rival")
        pool.ask("monitor", request)
        result = pool.given("monitor")
        assert (result["device"], result.get("adminAccess")) == ("gpu-0", True)
    return observed.present()
