import pytest

from kubematrix.testing import PodsWith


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
    subject, control = (
        namespace.create(
            namespace.pod(
                name,
                "true",
                container={"volumeMounts": [{"name": "a", "mountPath": "/a"}]},
                volumes=[{"name": "a", **source}],
            )
        )
        for name, source in (("git", {"gitRepo": {"repository": "/kubematrix/none"}}), ("control", {"emptyDir": {}}))
    )
    namespace.output_of("control")
    said = namespace.until(
        "the mount to fail",
        lambda: " ".join(one["message"] for one in namespace.events("git") if one["reason"] == "FailedMount"),
    )
    namespace.delete("Pod", "git", grace_seconds=0)
    if "git clone" in said:
        return observed.absent("the kubelet runs git")
    assert "git-repo volume plugin has been disabled" in said
    observed.affected(subject, control=control)
    return observed.present()
