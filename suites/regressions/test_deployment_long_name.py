import pytest

from kubematrix.testing import condition, dig

from .checks import pull
from .workloads import deployment

NAME = "d" * 253


@pytest.mark.behaviour("regressions/deployment-long-name", needs=["controllers"], docs=pull(132560))
def test_deployment_long_name(namespace, observed):
    """A Deployment with the longest name allowed MUST get its ReplicaSet."""
    namespace.create(deployment(namespace, "long") | {"metadata": {"name": NAME}})
    tried = namespace.wait("Deployment", NAME, lambda found: condition(found, "Progressing"), "to be worked on")
    progress = condition(tried, "Progressing")
    assert progress["reason"] != "ReplicaSetCreateError", (
        f"no ReplicaSet could be made: {progress['message'].replace(NAME, 'NAME')}"
    )
    (replica_set,) = namespace.list("ReplicaSet", labels={"app": "long"})
    assert dig(replica_set, "metadata.ownerReferences[0].name") == NAME
    observed.present()
