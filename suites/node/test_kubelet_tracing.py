import pytest

from kubematrix.parts.telemetry import trace_collector

from .own import OWN_NODE, lacks


@pytest.mark.behaviour(
    "node/kubelet-tracing",
    gate="KubeletTracing",
    alpha="1.25",
    default="1.27",
    stable="1.34",
    **OWN_NODE,
    docs="https://kep.k8s.io/2831",
    seconds=12,
)
def test_kubelet_tracing(node, namespace, observed):
    """With tracing in its file, the kubelet MUST send the spans of its calls to the runtime to that collector."""
    with trace_collector() as collector:
        config = {"tracing": {"endpoint": collector.endpoint, "samplingRatePerMillion": 1_000_000}}
        if why := lacks(node, "tracing", "tracing should not be configured.*KubeletTracing", config):
            assert not collector.spans
            return observed.absent(why)
        namespace.start(node.pod("a"))
        wanted = "runtime.v1.RuntimeService/RunPodSandbox"
        node.until(
            f"a span {wanted}",
            lambda: sorted({span.name for span in list(collector.spans)}),
            lambda names: wanted in names,
        )
    return observed.present()
