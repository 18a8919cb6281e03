import pytest


@pytest.mark.behaviour("node/pod-generation", default="1.33", docs="https://kep.k8s.io/5067")
def test_pod_generation(namespace, observed):
    """A pod's generation MUST begin at 1, and rise with its spec and not with its labels."""
    states = [namespace.create(namespace.pod("a", schedulerName="nobody"))]
    states += [
        namespace.patch("Pod", "a", change)
        for change in ({"metadata": {"labels": {"a": "b"}}}, {"spec": {"activeDeadlineSeconds": 999}})
    ]
    if (generations := [state["metadata"].get("generation") for state in states]) == [None] * 3:
        return observed.absent("pods have none")
    assert generations == [1, 1, 2]
    return observed.present()
