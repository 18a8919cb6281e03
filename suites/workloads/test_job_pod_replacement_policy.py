import time

import pytest

from kubematrix.testing import dig

# It ignores SIGTERM, and so stays terminating until the test releases it.
SCRIPT = "mkfifo /tmp/released; read line < /tmp/released; exit 1"
MARGIN_SECONDS = 1.5


@pytest.mark.behaviour(
    "workloads/job-pod-replacement-policy",
    gate="JobPodReplacementPolicy",
    alpha="1.28",
    default="1.29",
    stable="1.34",
    needs=["controllers", "node"],
    follows="control-plane",
    docs=[
        "https://kubernetes.io/docs/concepts/workloads/controllers/job/#pod-replacement-policy",
        "https://kep.k8s.io/3939",
    ],
    seconds=25,
)
def test_job_pod_replacement_policy(namespace, observed):
    """With podReplacementPolicy Failed, a Job MUST replace a terminating pod only once it has ended.

    The controller backs off for 10 s before any replacement. A control Job with TerminatingOrFailed, whose pod is
    deleted later, shows that the wait was long enough.
    """

    def pods(job):
        return [pod["metadata"]["name"] for pod in namespace.list("Pod", labels={"job-name": job})]

    def create_job(name, policy):
        pod = namespace.pod(name, SCRIPT, terminationGracePeriodSeconds=120)
        return namespace.try_create("job.yaml", name=name, pod=pod, spec={"podReplacementPolicy": policy})

    def running_pod(job):
        (name,) = namespace.until(f"the first pod of {job}", lambda: pods(job))
        namespace.wait_ready(name)
        return name

    def wait_for_replacement(job, old):
        return namespace.until(f"a replacement in {job}", lambda: pods(job), lambda names: set(names) - {old})

    reply = create_job("waits", "Failed")
    reply.require()
    if reply.dropped("spec.podReplacementPolicy"):
        old = running_pod("waits")
        namespace.delete("Pod", old)
        assert old in wait_for_replacement("waits", old)
        return observed.absent("the field was dropped, and the replacement overlapped the terminating pod")

    create_job("control", "TerminatingOrFailed").require()
    old, control = running_pod("waits"), running_pod("control")
    namespace.delete("Pod", old)
    namespace.delete("Pod", control)
    assert control in wait_for_replacement("control", control)
    # Back-offs count in whole seconds, so a wrong replacement could trail the control's by one.
    end = time.monotonic() + MARGIN_SECONDS
    seen = namespace.until(
        "the margin to pass", lambda: pods("waits"), lambda names: names != [old] or time.monotonic() > end
    )
    assert seen == [old], "the pod was replaced while it was terminating"
    assert dig(namespace.get("Job", "waits"), "status.terminating") == 1

    namespace.exec(old, "echo > /tmp/released")
    wait_for_replacement("waits", old)
    return observed.present()
