import pytest

from .output import printed


@pytest.mark.behaviour(
    "kubectl/managed-fields-hidden",
    default="1.21",
    introduced="1.18",
    needs="binaries",
    breaking=True,
    remedy="Add --show-managed-fields to scripts that read them.",
)
def test_managed_fields_hidden(cluster, namespace, observed, kubectl):
    """`kubectl get -o json` MUST leave managedFields out, unless it is asked for them."""
    if not namespace.create("configmap.yaml", name="a", data={"a": "1"})["metadata"].get("managedFields"):
        assert not cluster.version.at_least("1.18"), "the server keeps no managedFields"
        return observed.present("the server keeps none yet")
    if "managedFields" in printed(kubectl("get", "configmap/a", "-o=json"))["metadata"]:
        return observed.absent("they are printed")
    assert printed(kubectl("get", "configmap/a", "-o=json", "--show-managed-fields"))["metadata"]["managedFields"]
    return observed.present()
