import pytest

from .checks import pull

READS = {"cronjob-controller": "pods", "endpoint-controller": "endpoints", "node-controller": "nodes"}


@pytest.mark.behaviour("regressions/controller-roles-watch", docs=pull(130405))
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
