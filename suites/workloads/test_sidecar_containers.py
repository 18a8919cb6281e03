import pytest

from kubematrix.testing import dig


@pytest.mark.behaviour(
    "workloads/sidecar-containers",
    gate="SidecarContainers",
    alpha="1.28",
    default="1.29",
    stable="1.33",
    needs="node",
    breaking=True,
    remedy="Rebuild mutating webhooks on newer types: one that strips the field leaves the pod in Init.",
    docs="https://kep.k8s.io/753",
    seconds=7,
)
def test_sidecar_containers(namespace, observed):
    """An init container with restartPolicy Always MUST run beside the main one, and not keep the pod from ending."""
    subject = namespace.pod("a", "until wget -qO- 127.0.0.1:8080; do sleep 0.2; done", volumes=[])
    server = namespace.web_pod("side")["spec"]["containers"][0]
    subject["spec"]["initContainers"] = [server | {"name": "side", "restartPolicy": "Always"}]
    reply = namespace.try_create(subject)
    if reply.dropped("spec.initContainers[0].restartPolicy"):
        waiting = namespace.wait(
            "Pod",
            "a",
            lambda one: dig(one, "status.initContainerStatuses[0].state.running"),
            "to run its init container",
            judged=False,
        )
        assert dig(waiting, "status.containerStatuses[0].state.waiting.reason") == "PodInitializing"
        return observed.absent("the field is dropped, and the pod stays in Init")
    reply.require()
    assert namespace.output_of("a").strip() == "side"
    namespace.wait("Pod", "a", lambda one: dig(one, "status.phase") == "Succeeded", "to succeed")
    return observed.present()
