import pytest

from kubematrix.testing import KnownBug

from .checks import pull

READS = {"cronjob-controller": "pods", "endpoint-controller": "endpoints", "node-controller": "nodes"}


@pytest.mark.behaviour(
    "regressions/controller-roles-watch",
    docs=pull(130405),
    known=KnownBug(
        versions="..1.32.2",
        symptom="may list but not watch",
        reason="Some controllers' roles lack watch. It shows from 1.32, whose controllers try a watch before each "
        "list.",
        link=pull(130405),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, "
        "1.24.3, 1.25.3, 1.29.4, 1.30.3, 1.32.2",
    ),
)
def test_controller_roles_watch(cluster, observed):
    """A built-in controller that may list a resource MUST also be allowed to watch it."""

    def allowed(controller, verb):
        spec = {
            "user": f"system:serviceaccount:kube-system:{controller}",
            "resourceAttributes": {"verb": verb, "resource": READS[controller]},
        }
        review = cluster.api.request("POST", "/apis/authorization.k8s.io/v1/subjectaccessreviews", {"spec": spec})
        return review.require()["status"]["allowed"]

    assert allowed("endpoint-controller", "list")
    denied = [controller for controller in READS if allowed(controller, "list") and not allowed(controller, "watch")]
    assert not denied, f"may list but not watch: {denied}"
    observed.present()
