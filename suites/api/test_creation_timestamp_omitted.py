import pytest
import yaml


@pytest.mark.behaviour(
    "api/creation-timestamp-omitted",
    default="1.34",
    docs="https://github.com/kubernetes/kubernetes/blob/master/CHANGELOG/CHANGELOG-1.34.md",
    breaking=True,
    remedy="Stop expecting creationTimestamp: null in golden files and diffs.",
    seconds=1,
)
def test_creation_timestamp_omitted(namespace, observed):
    """An unset creationTimestamp, as in a pod template, MUST be left out of JSON and YAML, and not written as null."""
    namespace.create("job.yaml", name="idle", pod=namespace.pod("idle"), spec={"parallelism": 0})
    replies = [
        namespace.api.get(namespace.path("Job", "idle"), headers={"Accept": f"application/{form}"})
        for form in ("json", "yaml")
    ]
    jobs = [yaml.safe_load(reply.text) for reply in replies]
    assert all(job["metadata"]["creationTimestamp"] for job in jobs)
    unset = [job["spec"]["template"]["metadata"].get("creationTimestamp", "left out") for job in jobs]
    if unset == [None, None]:
        return observed.absent("the template has creationTimestamp: null")
    assert unset == ["left out", "left out"]
    return observed.present()
