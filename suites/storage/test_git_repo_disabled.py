import pytest

from kubematrix.testing import PodsWith

from .git_repo import DISABLED, mount_failure
from .volumes import mounting


@pytest.mark.behaviour(
    "storage/git-repo-disabled",
    default="1.33",
    covers="GitRepoVolumeDriver",
    needs=["node", "cluster-changes"],
    follows="node",
    breaking=True,
    affects=PodsWith("volumes[].gitRepo"),
    harm="stops",
    remedy="Clone in an init container, into an emptyDir. Such pods are still accepted, but never start.",
    docs="https://kep.k8s.io/5040",
    seconds=4,
)
def test_git_repo_disabled(namespace, observed):
    """The kubelet MUST refuse to mount a gitRepo volume. The repository is a path that doesn't exist."""
    control = namespace.create(namespace.pod("control", "true", **mounting({"emptyDir": {}})))
    subject, said = mount_failure(namespace)
    namespace.output_of("control")
    if "git clone" in said:
        return observed.absent("the kubelet runs git")
    assert DISABLED in said
    observed.affected(subject, control=control)
    return observed.present()
