import pytest

from kubematrix.testing import Field, PodsWith

from ..samples import pod


@pytest.mark.behaviour(
    "node/seccomp-annotation-ignored",
    default="1.27",
    needs=["node", "cluster-changes"],
    follows="control-plane",
    breaking=True,
    affects=PodsWith(
        'metadata.annotations."*seccomp.security.alpha.kubernetes.io/*"',
        "(?!unconfined$).+",
        also=Field("containers[]", r'(?!.*"seccompProfile":\{).*'),
        unless=Field("securityContext.seccompProfile"),
    ),
    remedy="Set securityContext.seccompProfile. With the annotation alone, the pod runs unconfined.",
    docs="https://kep.k8s.io/135",
    seconds=4,
)
def test_seccomp_annotation_ignored(namespace, observed):
    """A pod that asks for seccomp only by the old annotation MUST get no filter. The controls have the field too."""
    metadata = {"annotations": {"seccomp.security.alpha.kubernetes.io/pod": "runtime/default"}}
    script = "grep Seccomp: /proc/self/status"
    subject = pod(metadata, script=script, securityContext={"seccompProfile": None})(namespace, "subject")
    control = pod(metadata, script=script)(namespace, "control")
    own = {"securityContext": {"seccompProfile": {"type": "RuntimeDefault"}}}
    in_container = pod(metadata, script=script, container=own, securityContext={"seccompProfile": None})(
        namespace, "in-container"
    )
    for one in (subject, control, in_container):
        namespace.create(one)
    for name in ("control", "in-container"):
        assert namespace.output_of(name).split() == ["Seccomp:", "2"]
    if (mode := namespace.output_of("subject").split()[1]) == "2":
        return observed.absent("it runs under the runtime's filter")
    assert mode == "0"
    observed.affected(subject, control=control)
    observed.affected(control=in_container)
    return observed.present()
