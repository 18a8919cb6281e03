import pytest

from kubematrix.testing import Field, PodsWith, Setup

from ..storage.processes import find_process
from .common_name import reaches_webhook


def static_pod(debug):
    container = {"command": ["kube-apiserver"], "env": [{"name": "GODEBUG", "value": debug}]}
    return {"kind": "Pod", "spec": {"containers": [container]}}


@pytest.mark.behaviour(
    "auth/webhook-cn-escape-hatch-removed",
    default="1.23",
    needs=["cluster-changes", "machines", "control-plane-env"],
    docs="https://go.dev/doc/go1.17#crypto/x509",
    setup=Setup(env={"apiserver": {"GODEBUG": "x509ignoreCN=0"}}),
    breaking=True,
    affects=PodsWith(
        "containers[].env[].value", ".*x509ignoreCN=0.*", also=Field("containers[].command[]", ".*kube-apiserver")
    ),
    harm="may-stop",
    remedy="Issue the webhook's certificate again, with its Service's name as a subject alternative name.",
)
def test_webhook_cn_escape_hatch_removed(cluster, namespace, observed):
    """GODEBUG=x509ignoreCN=0 MUST NOT make the API server call a webhook whose certificate has no SAN.

    It went with Go 1.17, in 1.23.
    """
    process, _ = find_process(cluster.machine(), "kube-apiserver")
    is_set = b"GODEBUG=x509ignoreCN=0" in (process / "environ").read_bytes().split(b"\0")
    assert is_set, "the variable never reached the API server"
    assert reaches_webhook(cluster, namespace, san=True), "a certificate with a SAN was refused"
    if reaches_webhook(cluster, namespace, san=False):
        return observed.absent("with the variable set, the common name is enough")
    observed.affected(static_pod("x509ignoreCN=0"), control=static_pod("http2debug=1"))
    return observed.present()
