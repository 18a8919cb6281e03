from urllib.request import ProxyHandler, build_opener

import pytest
from kubernetes.client import AppsV1Api

from kubematrix.testing import dig


def served(namespace, path=""):
    namespace.wait(
        "Greeting",
        "hello",
        lambda found: dig(found, "status.observedGeneration") == found["metadata"]["generation"],
        "to be reconciled",
    )
    namespace.wait_rollout("Deployment", "hello")
    with namespace.forward_service("hello") as port:
        return build_opener(ProxyHandler({})).open(f"http://127.0.0.1:{port}/{path}", timeout=30).read().decode()


def test_serves_the_current_message_and_keeps_the_earlier_ones(operator, namespace):
    namespace.create("greeting.yaml", message="Hello")
    assert served(namespace) == "Hello"

    namespace.patch("Greeting", "hello", {"spec": {"message": "Goodbye"}})
    assert served(namespace) == "Goodbye"
    assert served(namespace, "history") == "Hello\nGoodbye\n"
    assert namespace.get("PersistentVolumeClaim", "hello")["status"]["phase"] == "Bound"


def test_the_webhook_refuses_a_name_that_is_taken(operator, namespace):
    namespace.create({"kind": "Service", "metadata": {"name": "hello"}, "spec": {"ports": [{"port": 80}]}})

    def attempt():
        return namespace.try_create("greeting.yaml", message="Hello", dry_run=True)

    # The API server takes a moment to learn of a new webhook.
    refusal = namespace.until("a refusal", attempt, lambda reply: not reply.ok)
    assert "the name hello is taken by a Service" in refusal.message

    namespace.delete("Service", "hello")
    assert attempt().ok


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
