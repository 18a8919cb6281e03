import pytest

from kubematrix.testing import condition, dig

from .containers import IDLE, container, has_run, status_of, wait_pod

# The pause lets a container that was started too early get its mark in between.
MARKS = "echo {0}-begins >> /shared/marks; sleep 1; echo {0}-ends >> /shared/marks"
FAILS_ONCE = "[ -e /shared/marks ] || { echo first-fails > /shared/marks; exit 3; }; "
IN_ORDER = ["first-begins", "first-ends", "second-begins", "second-ends"]
READS = "cat /shared/marks; echo main; "


@pytest.mark.behaviour(
    "core/init-containers",
    needs="node",
    uses=("kubelet-api", "volumes"),
    docs="https://kubernetes.io/docs/concepts/workloads/pods/init-containers/",
    seconds=12,
)
def test_init_containers(namespace, observed):
    """Init containers MUST run one by one, in order, and nothing after one may start until it has succeeded.

    One that fails makes the pod fail under the policy Never, and is tried again under Always.
    """

    def create(name, policy, first, main):
        mounts = {"volumeMounts": [{"name": "shared", "mountPath": "/shared"}]}
        scripts = {"first": first, "second": MARKS.format("second")}
        inits = [container(namespace, own, script, **mounts) for own, script in scripts.items()]
        spec = {"initContainers": inits, "restartPolicy": policy, "volumes": [{"name": "shared", "emptyDir": {}}]}
        namespace.create(namespace.pod(name, main, container=mounts, **spec))

    def ended(pod):
        return dig(pod, "status.phase") in ("Succeeded", "Failed")

    def expect(pod, phase, initialized, restarts):
        seen = (
            dig(pod, "status.phase"),
            condition(pod, "Initialized").get("status"),
            [status_of(pod, name).get("restartCount") for name in ("first", "second", "main")],
        )
        assert seen == (phase, initialized, restarts), (
            f"the pod {pod['metadata']['name']} should have the phase, the condition Initialized and the restart "
            f"counts {(phase, initialized, restarts)}, but has {seen}"
        )

    def expect_marks(name, expected):
        log = namespace.until(
            f"the log of {name}", lambda: namespace.logs(name, container="main"), lambda text: "main\n" in text
        )
        marks = log.split()[:-1]
        assert marks == expected, f"the main container of {name} should find the marks {expected}, but found {marks}"

    create("good", "Never", MARKS.format("first"), READS)
    create("failing", "Never", "exit 3", READS)
    create("retried", "Always", FAILS_ONCE + MARKS.format("first"), READS + IDLE)

    good = wait_pod(namespace, "good", ended, "to end")
    expect_marks("good", IN_ORDER)
    expect(good, "Succeeded", "True", [0, 0, 0])

    retried = wait_pod(namespace, "retried", lambda pod: has_run(status_of(pod)) or ended(pod), "to be initialized")
    expect(retried, "Running", "True", [1, 0, 0])
    expect_marks("retried", ["first-fails", *IN_ORDER])

    failing = wait_pod(namespace, "failing", ended, "to fail")
    expect(failing, "Failed", "False", [0, 0, 0])
    code = dig(status_of(failing, "first"), "state.terminated.exitCode")
    assert code == 3, f"the failed init container should show its exit code 3, but shows {code}"
    started = [name for name in ("second", "main") if has_run(status_of(failing, name))]
    assert not started, f"nothing should start after a failed init container, but {started} did"
    return observed.present()
