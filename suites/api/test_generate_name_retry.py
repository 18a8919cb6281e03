import pytest

from kubematrix.parts.webhooks import admission_webhook


@pytest.mark.behaviour(
    "api/generate-name-retry",
    gate="RetryGenerateName",
    alpha="1.30",
    default="1.31",
    stable="1.32",
    needs=["cluster-changes", "machines"],
    docs="https://kep.k8s.io/4420",
    seconds=3,
)
def test_generate_name_retry(cluster, namespace, observed):
    """A create whose generated name is taken MUST succeed under another name.

    A validating webhook learns the generated name before the object is stored, and takes that name first.
    """
    taken = []

    def take_first_name(request):
        metadata = request["object"]["metadata"]
        if metadata.get("generateName") == "drawn-" and not taken:
            taken.append(metadata["name"])
            namespace.create({"kind": "ConfigMap", "metadata": {"name": metadata["name"]}, "data": {"by": "webhook"}})

    drawn = {"kind": "ConfigMap", "metadata": {"generateName": "drawn-"}, "data": {"by": "client"}}
    with admission_webhook(cluster, namespace, take_first_name, resources=["configmaps"]):
        reply = namespace.api.request("POST", namespace.path("ConfigMap"), drawn)
    assert namespace.get("ConfigMap", taken[0])["data"] == {"by": "webhook"}
    # Old releases may report the same collision as a time-out.
    if (reply.status, reply.body.get("reason")) in ((409, "AlreadyExists"), (500, "ServerTimeout")):
        return observed.absent("the client gets the collision")
    name = reply.require()["metadata"]["name"]
    assert name.startswith("drawn-") and namespace.get("ConfigMap", name)["data"] == {"by": "client"}
    return observed.present()
