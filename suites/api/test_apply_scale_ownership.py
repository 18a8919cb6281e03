import pytest

from ..samples import workload


@pytest.mark.behaviour(
    "api/apply-scale-ownership",
    default="1.22",
    docs="https://kubernetes.io/docs/reference/using-api/server-side-apply/#transferring-ownership",
    breaking=True,
    remedy="Leave replicas out of a manifest that is applied on the server side, if an autoscaler sets them.",
    seconds=1,
)
def test_apply_scale_ownership(namespace, observed):
    """Whoever changes replicas through /scale MUST own that field, so that applying the old number is a conflict."""
    manifest = workload(spec={"replicas": 3, "paused": True})(namespace, "web") | {"apiVersion": "apps/v1"}
    # Apply refuses a field that the release doesn't know, as seccompProfile. Being paused, it makes no pods.
    manifest["spec"]["template"]["spec"] = {"containers": [{"name": "main", "image": "none"}]}

    def patch(manager, body, style, subresource=None):
        path, params = namespace.path("Deployment", "web", subresource), {"fieldManager": manager}
        return namespace.api.request("PATCH", path, body, params=params, content_type=f"application/{style}")

    def apply():
        return patch("author", manifest, "apply-patch+yaml")

    apply().require()
    apply().require()
    patch("scaler", {"spec": {"replicas": 5}}, "merge-patch+json", "scale").require()
    entries = [
        one for one in namespace.get("Deployment", "web")["metadata"]["managedFields"] if one["manager"] == "scaler"
    ]
    again = apply()
    if not entries:
        assert again.require()["spec"]["replicas"] == 3
        return observed.absent("the scaler owns nothing, and applying puts the old number back")
    assert [(one.get("subresource"), one["fieldsV1"]) for one in entries] == [("scale", {"f:spec": {"f:replicas": {}}})]
    assert again.status == 409 and '"scaler"' in again.message and ".spec.replicas" in again.message, again
    assert namespace.get("Deployment", "web")["spec"]["replicas"] == 5
    return observed.present()
