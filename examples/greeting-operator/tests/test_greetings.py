from urllib.request import ProxyHandler, build_opener

import pytest
from kubernetes.client import AppsV1Api

from kubematrix.testing import dig


def served_message(namespace):
    namespace.wait(
        "Greeting",
        "hello",
        lambda found: dig(found, "status.observedGeneration") == found["metadata"]["generation"],
        "to be reconciled",
    )
    namespace.wait_rollout("Deployment", "hello")
    with namespace.port_forward(namespace.ready_pod("Service", "hello"), 8080) as port:
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}", timeout=30).read().decode()


def test_serves_the_current_message(operator, namespace):
    namespace.create("greeting.yaml", message="Hello")
    assert served_message(namespace) == "Hello"

    namespace.patch("Greeting", "hello", {"spec": {"message": "Goodbye"}})
    assert served_message(namespace) == "Goodbye"


def test_the_greeting_owns_its_deployment(operator, cluster, namespace):
    greeting = namespace.create("greeting.yaml", message="Hello")
    namespace.wait("Deployment", "hello")

    deployment = AppsV1Api(cluster.client()).read_namespaced_deployment("hello", namespace.name)
    assert [owner.uid for owner in deployment.metadata.owner_references] == [greeting["metadata"]["uid"]]


@pytest.mark.behaviour("greeting/blank-message-refused", default="1.25")
def test_a_blank_message_is_refused(crd, namespace, observed):
    """The CRD's rule MUST refuse a blank message. Versions without CEL rules accept it."""
    reply = namespace.try_create("greeting.yaml", message=" ")
    if reply.ok:
        return observed.absent("the blank message was stored")
    assert reply.refused("spec", saying="must not be blank"), reply
    observed.present()
