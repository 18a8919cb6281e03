import pytest

from kubematrix.testing import KnownBug, dig

from .checks import pull
from .workloads import job

POLICY = {"rules": [{"action": "Ignore", "onPodConditions": [{"type": "DisruptionTarget"}]}]}
STATUS = "podFailurePolicy.rules[0].onPodConditions[0].status"


@pytest.mark.behaviour(
    "regressions/cronjob-failure-policy-default",
    gate="JobPodFailurePolicy",
    alpha="1.25",
    default="1.26",
    stable="1.31",
    docs=pull(131525),
    known=KnownBug(
        versions="1.26..1.33",
        symptom="CronJob was refused for lacking the status",
        reason="The default status of onPodConditions is applied to Jobs but not to CronJobs.",
        link=pull(131525),
        measured="1.29.4, 1.30.3, 1.32.2",
    ),
)
def test_cronjob_failure_policy_default(namespace, observed):
    """A CronJob's pod failure policy MUST default a condition's status to True, as a Job's does."""
    control = job(namespace, "control", podFailurePolicy=POLICY)
    reply = namespace.try_create(control, dry_run=True)
    if reply.dropped("spec.podFailurePolicy"):
        return observed.absent("a Job's podFailurePolicy was dropped")
    assert dig(reply.require(), f"spec.{STATUS}") == "True"

    spec = {"schedule": "0 0 1 1 *", "jobTemplate": {"spec": control["spec"]}}
    reply = namespace.try_create({"kind": "CronJob", "metadata": {"name": "yearly"}, "spec": spec}, dry_run=True)
    assert not reply.refused(f"spec.jobTemplate.spec.{STATUS}"), "the CronJob was refused for lacking the status"
    assert dig(reply.require(), f"spec.jobTemplate.spec.{STATUS}") == "True"
    return observed.present()
