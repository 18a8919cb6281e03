import pytest

from kubematrix.testing import KnownBug

from .checks import pull


@pytest.mark.behaviour(
    "regressions/nodeport-quota",
    needs=["controllers"],
    docs=pull(97826),
    known=KnownBug(
        versions="..1.18.14, 1.19.0..1.19.6, 1.20.0..1.20.1",
        symptom="held to the quota of node ports",
        reason="A namespace over its quota of node ports refuses Services that take none.",
        link=pull(97826),
        measured="1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1",
    ),
)
def test_nodeport_quota(namespace, observed):
    """A namespace over its quota of node ports MUST still accept a Service that takes none."""

    def create_service(name, kind):
        service = namespace.render("service.yaml", name=name)
        service["spec"]["type"] = kind
        return namespace.try_create(service, dry_run=name == "probe")

    create_service("first", "NodePort").require()
    namespace.create(
        {"kind": "ResourceQuota", "metadata": {"name": "ports"}, "spec": {"hard": {"services.nodeports": "0"}}}
    )
    namespace.until(
        "the quota to be enforced",
        lambda: create_service("probe", "NodePort"),
        lambda reply: "used: services.nodeports=1" in reply.message,
    )
    reply = create_service("internal", "ClusterIP")
    assert "exceeded quota" not in reply.message, f"a ClusterIP Service was held to the quota of node ports: {reply}"
    reply.require()
    observed.present()
