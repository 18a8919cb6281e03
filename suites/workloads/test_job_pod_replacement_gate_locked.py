import pytest

from kubematrix.testing import Gates

from ..api.gates import gate_command

GATE = "JobPodReplacementPolicy"
# The gates are read first. The port then ends the program, before it listens or dials.
DOOMED = ("--secure-port=-1", "--cert-dir=.", "--advertise-address=192.0.2.1")
GOT_PAST_THE_GATES = "--secure-port -1 must be between"


@pytest.mark.behaviour(
    "workloads/job-pod-replacement-gate-locked",
    default="1.34",
    needs=["binaries"],
    docs=[
        "https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates/",
        "https://kep.k8s.io/3939",
    ],
    breaking=True,
    affects=Gates((GATE,), False),
    remedy="Remove the gate from --feature-gates.",
)
def test_job_pod_replacement_gate_locked(cluster, namespace, observed):
    """The API server MUST refuse to start with JobPodReplacementPolicy turned off.

    A release that doesn't know the gate is either older than the feature or has deleted the locked gate. Whether the
    cluster keeps the Job's field, and counts its terminating pods, tells the two apart.
    """
    run = cluster.run("kube-apiserver", f"--feature-gates={GATE}=false", *DOOMED)
    observed.affected(gate_command(f"{GATE}=false"), control=gate_command(f"{GATE}=true"))
    said = run.stdout + run.stderr
    assert not run.ok, said
    if f"cannot set feature gate {GATE} to false, feature is locked to true" in said:
        return observed.present("the gate is locked")
    if f"unrecognized feature gate: {GATE}" not in said:
        assert GOT_PAST_THE_GATES in said, said
        return observed.absent("the gate could be turned off")

    spec = {"podReplacementPolicy": "Failed"}
    job = namespace.try_create("job.yaml", name="job", pod=namespace.pod("job", nodeSelector={"no": "node"}), spec=spec)
    job.require()
    if job.dropped("spec.podReplacementPolicy"):
        return observed.absent("the release has neither the gate nor the feature")
    cluster.require("controllers")
    counted = namespace.wait("Job", "job", lambda job: job["status"].get("active"), "to count its pod")
    assert counted["status"].get("terminating") == 0, "the controller doesn't count terminating pods"
    return observed.present("the gate was deleted, and the feature is always on")
