import pytest

from kubematrix.parts.own_components import Exited, own_apiserver
from kubematrix.testing import Flags

from ..tables import NEVER_SEEN
from .controllers import command
from .kubeadm import NOWHERE, PROGRAMS_ONLY

LOOPBACK = "127.0.0.77"


@pytest.mark.behaviour(
    "components/advertise-address-checked",
    default="1.37",
    docs="https://kubernetes.io/docs/reference/command-line-tools-reference/kube-apiserver/",
    breaking=True,
    affects=Flags("kube-apiserver", ("advertise-address",), r"(127|169\.254)\..*|::1|fe80:.*"),
    harm="may-stop",  # unless it keeps no Endpoints
    remedy="Advertise an address that is neither loopback nor link-local, or set --endpoint-reconciler-type=none.",
    unverified=NEVER_SEEN,
    seconds=10,
    **PROGRAMS_ONLY,
)
def test_advertise_address_checked(cluster, observed):
    """An API server that keeps the `kubernetes` Endpoints MUST refuse to start with a loopback address to advertise."""
    try:
        with own_apiserver(cluster, {"advertise-address": LOOPBACK, "endpoint-reconciler-type": "lease"}) as server:
            assert server.admin.get("/api/v1/namespaces/default/endpoints/kubernetes").status == 404
            return observed.absent("it serves, without those Endpoints")
    except Exited as ended:
        assert LOOPBACK in ended.log and "loopback" in ended.log.lower(), ended.log
    subject, control = (command("kube-apiserver", {"advertise-address": one}) for one in (LOOPBACK, *NOWHERE.values()))
    observed.affected(subject, control=control)
    with own_apiserver(cluster, {"advertise-address": LOOPBACK, "endpoint-reconciler-type": "none"}):
        return observed.present()
