import json

import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull


@pytest.mark.behaviour(
    "regressions/watch-one-namespace",
    docs=pull(125145),
    known=KnownBug(
        versions="1.27.0..1.28.12, 1.29.0..1.29.7, 1.30.0..1.30.3",
        symptom="watch delivered nothing",
        reason="A watch at /api/v1/watch/namespaces/NAME gets no events.",
        link=pull(125145),
        measured="1.29.4, 1.30.3",
    ),
)
def test_watch_one_namespace(cluster, namespace, observed):
    """A watch at /api/v1/watch/namespaces/NAME MUST deliver the changes to that namespace."""
    params = {
        "resourceVersion": cluster.get("Namespace", namespace.name)["metadata"]["resourceVersion"],
        "timeoutSeconds": 60,
    }

    def changed(stream):
        return any(dig(json.loads(line), "object.metadata.labels.changed") for line in stream)

    with (
        cluster.api.stream(
            f"/api/v1/watch/namespaces/{namespace.name}", params=params | {"timeoutSeconds": 8}
        ) as old_style,
        cluster.api.stream(
            "/api/v1/namespaces", params=params | {"watch": "true", "fieldSelector": f"metadata.name={namespace.name}"}
        ) as control,
    ):
        assert old_style.status == 200
        cluster.patch("Namespace", namespace.name, {"metadata": {"labels": {"changed": "yes"}}})
        assert changed(control)
        assert changed(old_style), "the watch delivered nothing, unlike one with a field selector"
    observed.present()
