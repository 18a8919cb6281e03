import pytest


@pytest.mark.behaviour(
    "node/qos-class-immutable",
    default="1.32",
    breaking=True,
    remedy="Have virtual kubelets keep the stored status.qosClass.",
)
def test_qos_class_immutable(namespace, observed):
    """An update of a pod's status MUST be refused if it changes the QoS class."""
    namespace.create(namespace.pod("a", schedulerName="nobody"))
    assert namespace.patch("Pod", "a", {"status": {"message": "control"}}, subresource="status")["status"]["message"]
    reply = namespace.try_patch("Pod", "a", {"status": {"qosClass": "Guaranteed"}}, subresource="status")
    if reply.ok:
        assert reply.body["status"]["qosClass"] == "Guaranteed"
        return observed.absent("the class changes")
    assert reply.refused("status.qosClass", "immutable"), reply
    return observed.present()
