import pytest

from .pods import DOCS, RUNS_PODS, WATCHED, are_just, controller, having, roll, template, watch_pods

STRATEGIES = {"recreated": "Recreate", "control": "RollingUpdate"}
# It ignores SIGTERM, so a controller that doesn't wait for its end is seen not to.
LINGERS = {"script": "sleep 86400", "terminationGracePeriodSeconds": 3}


def overlap(state, app):
    return having(state, app=app, version="1", ended=False) and having(state, app=app, version="2")


@pytest.mark.behaviour(
    "core/deployment-recreate", **RUNS_PODS, uses=WATCHED, docs=f"{DOCS}deployment/#recreate-deployment", seconds=10
)
def test_deployment_recreate(namespace, observed):
    """With the strategy Recreate, a Deployment MUST make no new pod while an old one still runs."""
    with watch_pods(namespace) as pods:
        for app, strategy in STRATEGIES.items():
            first = template(namespace, app, **LINGERS)
            namespace.create(controller("Deployment", first, replicas=1, strategy={"type": strategy}))
        pods.wait("a ready pod of each Deployment", lambda state: are_just(state, 2, ready=True))
        with pods.never("a new pod beside an old one under Recreate", lambda state: overlap(state, "recreated")):
            for app in STRATEGIES:
                roll(namespace, "Deployment", template(namespace, app, "2"))
            pods.wait("a new ready pod of each alone", lambda state: are_just(state, 2, version="2", ready=True))
    overlapped = any(overlap(state, "control") for _, state in pods.history)
    assert overlapped, "under RollingUpdate the new pod must come while the old one runs, but it came afterwards"
    return observed.present()
