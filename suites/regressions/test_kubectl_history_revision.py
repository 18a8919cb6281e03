import json

import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .kubectl import kubectl, succeeded
from .workloads import deployment


@pytest.mark.behaviour(
    "regressions/kubectl-history-revision",
    needs=["binaries", "controllers"],
    docs=pull(111093),
    known=KnownBug(
        versions="..1.25",
        symptom="printed the latest revision instead",
        reason="With an output format, kubectl rollout history ignores --revision.",
        link=pull(111093),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, "
        "1.25.3",
    ),
)
def test_kubectl_history_revision(cluster, namespace, observed):
    """`kubectl rollout history --revision` MUST print that revision, also when an output format is given."""
    namespace.create(deployment(namespace, "web", hostname="first"))
    namespace.until("the first revision", lambda: namespace.list("ReplicaSet"))
    namespace.patch("Deployment", "web", {"spec": {"template": {"spec": {"hostname": "second"}}}})
    namespace.until("the second revision", lambda: len(namespace.list("ReplicaSet")) == 2)
    output = kubectl(cluster, namespace, "rollout", "history", "deployment/web", "--revision=1", "--output=json")
    hostname = dig(json.loads(succeeded(output)), "spec.template.spec.hostname")
    assert hostname != "second", "kubectl printed the latest revision instead"
    assert hostname == "first"
    observed.present()
