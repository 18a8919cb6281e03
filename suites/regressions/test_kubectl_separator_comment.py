import pytest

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


@pytest.mark.behaviour("regressions/kubectl-separator-comment", needs=["binaries"], docs=pull(103457))
def test_kubectl_separator_comment(cluster, namespace, observed):
    """kubectl MUST read the YAML document that follows a separator with a comment on its line."""
    succeeded(kubectl(cluster, namespace, "create", "--validate=false", "--filename=-", stdin=MANIFESTS))
    assert namespace.find("ConfigMap", "first")
    assert namespace.find("ConfigMap", "second"), "the second document was silently skipped"
    observed.present()
