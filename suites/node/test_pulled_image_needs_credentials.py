import pytest

from kubematrix.parts.image_registry import image_registry
from kubematrix.testing import dig, has_condition

REFUSALS = {"Never": {"ErrImageNeverPull"}, "IfNotPresent": {"ErrImagePull", "ImagePullBackOff"}}


@pytest.mark.behaviour(
    "node/pulled-image-needs-credentials",
    gate="KubeletEnsureSecretPulledImages",
    alpha="1.33",
    default="1.35",
    needs=["node", "machines"],
    follows="node",
    breaking=True,
    remedy="Give imagePullSecrets to each pod that lives on a private image which another pod pulled. "
    "Or set the kubelet's imagePullCredentialsVerificationPolicy to NeverVerify.",
    docs=["https://kubernetes.io/docs/concepts/containers/images/", "https://kep.k8s.io/2535"],
    seconds=10,
)
def test_pulled_image_needs_credentials(cluster, namespace, observed):
    """A pod without credentials MUST NOT run a private image that another pod has pulled to its node."""

    def create(name, policy, **spec):
        container = {"image": registry.image, "imagePullPolicy": policy}
        namespace.create(namespace.pod(name, container=container, nodeName=registry.node, **spec))

    def runs(name, policy):
        def decided(pod):
            reason = dig(pod, "status.containerStatuses[0].state.waiting.reason")
            return has_condition(pod, "Ready") or reason in REFUSALS[policy]

        return has_condition(namespace.wait("Pod", name, decided, "to run or be refused its image"), "Ready")

    with image_registry(cluster, private=True) as registry:
        namespace.create(registry.pull_secret("login"))
        with_secret = {"imagePullSecrets": [{"name": "login"}]}
        create("owner", "IfNotPresent", **with_secret)
        # The kubelet may pull once before the node authorizer lets it read the Secret. It then tries again.
        namespace.wait_condition("Pod", "owner", "Ready", judged=False)
        for policy in REFUSALS:
            create(policy.lower(), policy)
        create("control", "Never", **with_secret)
        assert runs("control", "Never"), "a pod with the same Secret is refused too"
        ran = [policy for policy in REFUSALS if runs(policy.lower(), policy)]
    if ran == list(REFUSALS):
        return observed.absent("pods without the Secret run it")
    assert not ran
    return observed.present()
