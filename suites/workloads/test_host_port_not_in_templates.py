import pytest

from kubematrix.testing import dig

from ..samples import pod, send, workload


@pytest.mark.behaviour(
    "workloads/host-port-not-in-templates",
    default="1.28",
    breaking=True,
    remedy="Write hostPort out in templates on the host's network, so that they don't change when they are replaced.",
    needs="cluster-changes",
)
def test_host_port_not_in_templates(namespace, observed):
    """On the host's network, a pod's hostPort MUST be defaulted, and a template's not."""
    options = {"hostNetwork": True, "container": {"ports": [{"containerPort": 8473}]}}
    assert dig(send(namespace, pod(**options), "a")[1].require(), "spec.containers[0].ports[0].hostPort") == 8473
    _, reply = send(namespace, workload(**options), "a")
    if (port := dig(reply.require(), "spec.template.spec.containers[0].ports[0].hostPort")) == 8473:
        return observed.absent("the template is given one too")
    assert port is None
    return observed.present()
