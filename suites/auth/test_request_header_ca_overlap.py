import pytest

from kubematrix.parts.own_components import Exited, own_apiserver
from kubematrix.testing import PodsWith

from .certificates import Authority
from .servers import last_words

SHARED = {"client-ca-file": "{files}/both.crt", "requestheader-client-ca-file": "{files}/both.crt"}
NAMED = SHARED | {"requestheader-allowed-names": "front-proxy-client"}


def static_pod(namespace, flags):
    command = ["kube-apiserver", *(f"--{name}={value}" for name, value in flags.items())]
    return namespace.pod("kube-apiserver", container={"command": command})


@pytest.mark.behaviour(
    "auth/request-header-ca-overlap-refused",
    default="1.35",
    needs="binaries",
    breaking=True,
    affects=PodsWith(
        "containers[].command",
        r'(?=\["[^"]*kube-apiserver")(?=.*"--client-ca-file=([^"]+)")(?=.*"--requestheader-client-ca-file=\1")'
        r'(?!.*"--requestheader-allowed-names(=[^"]|")).*',
    ),
    harm="stops",
    remedy="Set --requestheader-allowed-names, or give the front proxy a CA that --client-ca-file doesn't hold.",
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/configure-aggregation-layer/#ca-reusage-and-conflicts",
    apart=True,
    seconds=8,
)
def test_request_header_ca_overlap(cluster, namespace, observed):
    """The API server MUST refuse to start with one CA for clients and the front proxy, unless it has the proxy's names.

    `affects` finds only one file in both flags, and not two files that share a certificate.
    """
    files = {"both.crt": Authority().pem}

    def start(flags):
        with own_apiserver(cluster, flags | {"requestheader-username-headers": "X-Remote-User"}, files):
            pass

    try:
        start(SHARED)
    except Exited as exited:
        assert "contain overlapping certificates" in last_words(exited), exited
    else:
        return observed.absent("it starts without the names")
    start(NAMED)
    observed.affected(static_pod(namespace, SHARED), control=static_pod(namespace, NAMED))
    observed.affected(control=static_pod(namespace, SHARED | {"client-ca-file": "{files}/other.crt"}))
    return observed.present()
