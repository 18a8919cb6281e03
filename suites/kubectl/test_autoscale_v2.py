import pytest

from ..samples import workload
from .output import printed


@pytest.mark.behaviour(
    "kubectl/autoscale-v2",
    default="1.33",
    needs="binaries",
    breaking=True,
    remedy="Read the target from spec.metrics, not from targetCPUUtilizationPercentage.",
)
def test_autoscale_v2(namespace, observed, kubectl):
    """`kubectl autoscale` MUST write autoscaling/v2."""
    namespace.create(workload(spec={"replicas": 0})(namespace, "web"))
    made = printed(kubectl("autoscale", "deployment/web", "--max=3", "--cpu-percent=61", "-o=json"))
    if made["apiVersion"] == "autoscaling/v1":
        assert made["spec"]["targetCPUUtilizationPercentage"] == 61
        return observed.absent("it writes autoscaling/v1")
    assert made["apiVersion"] == "autoscaling/v2"
    assert made["spec"]["metrics"][0]["resource"]["target"]["averageUtilization"] == 61
    return observed.present()
