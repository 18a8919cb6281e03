"""Indexed Jobs, whose pods end when and how the test says."""

from kubematrix.testing import condition, dig, has_condition

# The pause lets the command that wrote the file end before its container does.
SCRIPT = "trap exit TERM; until [ -s /tmp/status ]; do sleep 0.2; done; sleep 0.5; exit $(cat /tmp/status)"
INDEX = "batch.kubernetes.io/job-completion-index"


def try_create_job(namespace, *, dry_run=False, **fields):
    spec = {"completionMode": "Indexed", "completions": 2, "parallelism": 2, **fields}
    return namespace.try_create("job.yaml", dry_run=dry_run, name="job", pod=namespace.pod("job", SCRIPT), spec=spec)


def running_pods(namespace, count=2):
    """The names of the Job's pods, by index. Before there were Indexed Jobs, in any order."""
    pods = namespace.until(f"the Job's {count} pods", lambda: namespace.list("Pod"), lambda found: len(found) == count)
    pods.sort(key=lambda pod: dig(pod, "metadata.annotations", {}).get(INDEX, ""))
    return [namespace.wait_ready(pod["metadata"]["name"])["metadata"]["name"] for pod in pods]


def end_pod(namespace, name, status):
    namespace.exec(name, f"echo {status} > /tmp/status")


def has_ended(job):
    return has_condition(job, "Complete") or has_condition(job, "Failed")


def wait_for_end(namespace):
    """The ended Job, the condition that ended it, and that condition's reason."""
    job = namespace.wait("Job", "job", has_ended, "to end")
    end = "Complete" if has_condition(job, "Complete") else "Failed"
    return job, end, condition(job, end).get("reason")


def try_patch_pods(namespace, job, **spec):
    return namespace.try_patch("Job", job, {"spec": {"template": {"spec": spec}}}, style="strategic")
