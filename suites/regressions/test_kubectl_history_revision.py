import json

import pytest

from kubematrix.testing import dig

from .checks import pull
from .kubectl import kubectl, succeeded
from .workloads import deployment


@pytest.mark.behaviour("regressions/kubectl-history-revision", needs=["binaries", "controllers"], docs=pull(111093))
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
