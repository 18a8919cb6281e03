import pytest

from ..samples import NO_NODE, workload


@pytest.mark.behaviour(
    "workloads/job-prefixed-labels",
    default="1.27",
    needs="controllers",
    breaking=True,
    remedy="In scripts that copy a Job, strip the two labels under batch.kubernetes.io/ as well as the old two.",
)
def test_job_prefixed_labels(namespace, observed):
    """A Job's pods MUST have its name and uid under batch.kubernetes.io/ too, and its selector use that uid."""
    job = namespace.create(workload("Job", nodeSelector=NO_NODE)(namespace, "a"))
    labels, uid = (
        namespace.until("its pod", lambda: namespace.list("Pod"))[0]["metadata"]["labels"],
        job["metadata"]["uid"],
    )
    labels = {key: value for key, value in labels.items() if key.endswith(("job-name", "controller-uid"))}
    old = {"job-name": "a", "controller-uid": uid}
    if labels == old:
        return observed.absent("they have the old two alone")
    assert labels == old | {"batch.kubernetes.io/job-name": "a", "batch.kubernetes.io/controller-uid": uid}
    assert job["spec"]["selector"]["matchLabels"] == {"batch.kubernetes.io/controller-uid": uid}
    return observed.present()
