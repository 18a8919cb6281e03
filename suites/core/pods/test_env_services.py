import pytest

from .checks import assert_variables, variables


@pytest.mark.behaviour(
    "core/env-services",
    needs="node",
    uses="kubelet-api",
    docs="https://kubernetes.io/docs/concepts/services-networking/service/#environment-variables",
    seconds=6,
)
def test_env_services(namespace, observed):
    """A pod that starts after a Service of its namespace MUST have the Service's address and port in its variables.

    With enableServiceLinks false, it has only those of the Service `kubernetes`.
    """

    def run(name, **spec):
        namespace.create(namespace.pod(name, container={"command": ["env"]}, **spec))
        return namespace.wait_ended(name)["spec"]["nodeName"], variables(namespace, name)

    def expect_services(seen, expected, who):
        named = sorted(name.removesuffix("_SERVICE_HOST") for name in seen if name.endswith("_SERVICE_HOST"))
        assert named == expected, f"{who} should have the variables of the Services {expected}, but has {named}"

    ports = [{"name": "till", "port": 8317, "targetPort": 9000}]
    address = namespace.create({"kind": "Service", "metadata": {"name": "my-shop"}, "spec": {"ports": ports}})
    address = address["spec"]["clusterIP"]
    node, seen = run("linked")
    if "MY_SHOP_SERVICE_HOST" not in seen:  # a kubelet hears of pods and of Services apart, so the pod may come first
        _, seen = run("linked-later", nodeName=node)
    url = f"tcp://[{address}]:8317" if ":" in address else f"tcp://{address}:8317"
    expected = {"SERVICE_HOST": address, "SERVICE_PORT": "8317", "SERVICE_PORT_TILL": "8317", "PORT": url}
    expected |= {"PORT_8317_TCP": url, "PORT_8317_TCP_ADDR": address, "PORT_8317_TCP_PORT": "8317"}
    assert_variables(seen, {f"MY_SHOP_{name}": value for name, value in expected.items()})
    expect_services(seen, ["KUBERNETES", "MY_SHOP"], "a pod")

    _, seen = run("unlinked", nodeName=node, enableServiceLinks=False)
    expect_services(seen, ["KUBERNETES"], "a pod without service links")
    assert_variables(seen, {f"MY_SHOP_{name}": None for name in expected})
    return observed.present()
