import pytest


@pytest.mark.behaviour("api/delete-options-bad-request", default="1.35")
def test_delete_options_bad_request(namespace, observed):
    """A DELETE whose body is no DeleteOptions MUST be the client's error, and delete nothing."""
    namespace.create("configmap.yaml", name="a", data={})
    reply = namespace.api.request("DELETE", namespace.path("ConfigMap", "a"), {"gracePeriodSeconds": "x"})
    namespace.api.request("DELETE", namespace.path("ConfigMap", "a"), {"gracePeriodSeconds": 0}).require()
    assert "gracePeriodSeconds" in reply.message, reply
    if reply.status == 500:
        return observed.absent("it is the server's error")
    assert reply.status == 400, reply
    return observed.present()
