import pytest

from kubematrix.testing import Field, PodsWith


@pytest.mark.behaviour(
    "node/os-label-enforced",
    default="1.23",
    needs="node",
    follows="node",
    breaking=True,
    affects=PodsWith(
        'metadata.labels."kubernetes.io/os"',
        "(?!linux$).*",
        unless=Field('nodeSelector."*kubernetes.io/os"', "windows"),
    ),
    harm="may-stop",
    remedy="Correct or remove the label kubernetes.io/os on pods that run on another system.",
    docs="https://kep.k8s.io/2802",
    seconds=4,
)
def test_os_label_enforced(namespace, observed):
    """The kubelet MUST reject a pod that is labelled with another operating system than its own."""
    control, subject = (
        namespace.create(
            namespace.pod(
                system, "true", labels={"kubernetes.io/os": system}, nodeSelector={"kubernetes.io/os": "linux"}
            )
        )
        for system in ("linux", "windows")
    )
    namespace.output_of("linux")
    status = namespace.wait_ended("windows")["status"]
    if status.get("reason") is None:
        namespace.output_of("windows")
        return observed.absent("it runs")
    assert (status["phase"], status["reason"]) == ("Failed", "PodOSSelectorNodeLabelDoesNotMatch")
    observed.affected(subject, control=control)
    windows = {"kubernetes.io/os": "windows"}
    observed.affected(control=namespace.pod("at-home", labels=windows, nodeSelector=windows))
    return observed.present()
