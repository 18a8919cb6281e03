import pytest

from kubematrix.testing import KnownBug, condition, dig

from .checks import pull
from .workloads import deployment

NAME = "d" * 253


@pytest.mark.behaviour(
    "regressions/deployment-long-name",
    needs=["controllers"],
    docs=pull(132560),
    known=KnownBug(
        versions="..1.33",
        symptom="no ReplicaSet could be made.*must be no more than 253",
        reason="The hash makes the ReplicaSet's name too long, so the Deployment never gets one.",
        link=pull(132560),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, "
        "1.24.3, 1.25.3, 1.29.4, 1.30.3, 1.32.2",
    ),
)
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
