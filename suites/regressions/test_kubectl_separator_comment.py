import pytest

from kubematrix.testing import KnownBug

from .checks import pull
from .kubectl import kubectl, succeeded

MANIFESTS = """\
apiVersion: v1
kind: ConfigMap
metadata: {name: first}
--- # a comment
apiVersion: v1
kind: ConfigMap
metadata: {name: second}
"""


@pytest.mark.behaviour(
    "regressions/kubectl-separator-comment",
    needs=["binaries"],
    docs=pull(103457),
    known=KnownBug(
        versions="..1.21",
        symptom="second document was silently skipped",
        reason="A document separator with a comment on its line isn't recognized, and the next document is lost.",
        link=pull(103457),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2",
    ),
)
def test_kubectl_separator_comment(cluster, namespace, observed):
    """kubectl MUST read the YAML document that follows a separator with a comment on its line."""
    succeeded(kubectl(cluster, namespace, "create", "--validate=false", "--filename=-", stdin=MANIFESTS))
    assert namespace.find("ConfigMap", "first")
    assert namespace.find("ConfigMap", "second"), "the second document was silently skipped"
    observed.present()
