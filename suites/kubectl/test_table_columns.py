import pytest

TABLE = {"Accept": "application/json;as=Table;g=meta.k8s.io;v=v1"}


def columns(namespace, kind):
    return [
        one["name"] for one in namespace.api.get(namespace.path(kind), headers=TABLE).require()["columnDefinitions"]
    ]


@pytest.mark.behaviour(
    "kubectl/table-columns",
    default="1.30",
    breaking=True,
    remedy="Use -o jsonpath in scripts that cut `kubectl get` by column number.",
)
def test_table_columns(namespace, observed):
    """A table of Jobs MUST have a column Status, and one of CronJobs a column Timezone. The server decides."""
    jobs, cron_jobs = columns(namespace, "Job"), columns(namespace, "CronJob")
    if (jobs[1], cron_jobs[2]) == ("Completions", "Suspend"):
        return observed.absent("neither column is there")
    assert (jobs[1:3], cron_jobs[2:4]) == (["Status", "Completions"], ["Timezone", "Suspend"])
    return observed.present()
