import pytest

from ..pods.containers import IDLE
from .pods import DOCS, RUNS_PODS, WATCHED, are_just, controller, having, template, wait_status, watch_pods

KINDS = {"set": "ReplicaSet", "legacy": "ReplicationController"}
SERVES = f"hostname > /tmp/index.html; httpd -p 8080 -h /tmp; {IDLE}"


@pytest.mark.behaviour(
    "core/replicas-serve", **RUNS_PODS, uses=(*WATCHED, "pod-network"), docs=f"{DOCS}replicaset/", seconds=8
)
def test_replicas_serve(namespace, observed):
    """A ReplicaSet and a ReplicationController MUST each run their number of pods, and replace a deleted one.

    Each pod must answer with its own name, through the API server's proxy.
    """

    def serving(app, without=None):
        def is_whole(state):
            return are_just(having(state, app=app), 2, ready=True) and not having(state, name=without)

        what = f"the {KINDS[app]} to have 2 ready pods" + (f" other than {without}" if without else "")
        names = [pod.name for pod in having(pods.wait(what, is_whole), app=app)]
        for name in names:
            wait_for_name(name)
        wait_status(namespace, KINDS[app], app, replicas=2, readyReplicas=2)
        return names

    def wait_for_name(pod):
        path = namespace.path("Pod", f"{pod}:8080", "proxy") + "/"
        what = f"the pod {pod} to answer with its name"
        namespace.until(what, lambda: namespace.api.get(path).text, lambda text: text == f"{pod}\n", seconds=45)

    with watch_pods(namespace) as pods:
        for app, kind in KINDS.items():
            namespace.create(controller(kind, template(namespace, app, script=SERVES), replicas=2))
        first = {app: serving(app) for app in KINDS}
        for deleted, _ in first.values():
            namespace.delete("Pod", deleted)
        for app, (deleted, kept) in first.items():
            names = serving(app, without=deleted)
            assert kept in names, f"the {KINDS[app]} must keep {kept}, which nobody deleted, but has {names}"
    return observed.present()
