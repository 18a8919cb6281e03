import pytest

from ..samples import workload


@pytest.mark.behaviour("kubectl/autoscale-cpu-and-memory", default="1.34", needs="binaries")
def test_autoscale_cpu_and_memory(namespace, observed, kubectl):
    """`kubectl autoscale` MUST take --cpu and --memory, as amounts or percentages, and deprecate --cpu-percent."""
    namespace.create(workload(spec={"replicas": 0})(namespace, "web"))
    old = kubectl("autoscale", "deployment/web", "--name=old", "--max=3", "--cpu-percent=61")
    assert old.ok, old
    new = kubectl("autoscale", "deployment/web", "--max=3", "--cpu=470m", "--memory=71%")
    if "unknown flag: --cpu" in new.stderr:
        return observed.absent("there is no such flag")
    assert new.ok, new
    metrics = namespace.get("autoscaling/v2/HorizontalPodAutoscaler", "web")["spec"]["metrics"]
    assert {one["resource"]["name"]: one["resource"]["target"] for one in metrics} == {
        "cpu": {"type": "AverageValue", "averageValue": "470m"},
        "memory": {"type": "Utilization", "averageUtilization": 71},
    }
    assert "deprecated" in old.stdout + old.stderr, old
    return observed.present()
