import pytest

from ..tables import NEVER_SEEN


@pytest.mark.behaviour(
    "api/unknown-path-status",
    default="1.38",
    docs="https://kubernetes.io/docs/reference/kubernetes-api/common-definitions/status/",
    breaking=True,
    remedy="Update clients that tell a missing API group from a missing object by the plain text of the 404.",
    unverified=NEVER_SEEN,
    seconds=1,
)
def test_unknown_path_status(namespace, observed):
    """A request for an API group that doesn't exist MUST get its 404 as a Status, as one for a missing object does."""

    def is_status(reply):
        return (reply.status, reply.body.get("kind"), reply.body.get("code")) == (404, "Status", 404)

    assert is_status(namespace.try_get("ConfigMap", "missing"))
    reply = namespace.api.get("/apis/nothing.kubematrix.test/v1")
    if (reply.status, reply.text.strip()) == (404, "404 page not found"):
        return observed.absent("the answer is plain text")
    assert is_status(reply), reply
    return observed.present()
