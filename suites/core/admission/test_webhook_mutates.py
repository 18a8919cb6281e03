import pytest

from kubematrix.parts.webhooks import admission_webhook
from kubematrix.testing import dig

from ...samples import NO_NODE
from .hooks import DOCS, NEEDS, Gadgets, config_map

KEYS = "colour", "stamp"
DEFAULTS = {
    "imagePullPolicy": "IfNotPresent",
    "terminationMessagePath": "/dev/termination-log",
    "terminationMessagePolicy": "File",
}


def add(path, value):
    return {"op": "add", "path": path, "value": value}


def signing(name):
    """Appends its name to the trail that it is shown."""
    return lambda request: [add("/data/trail", f"{request['object']['data']['trail']} {name}")]


def inject(request):
    main = request["object"]["spec"]["containers"][0]
    # The tag decides the default pull policy. The pod never runs.
    container = {"name": "injected", "image": "kubematrix.test/none:1", "securityContext": main["securityContext"]}
    return [add("/spec/initContainers", [container])]


def stamp(request):
    text = f"{request['operation']} {request['object']['data']['colour']}"
    return [add("/data/stamp", text), add("/data/stray", "not in the schema")]


def check_order(cluster, namespace):
    options = {"resources": ["configmaps"], "mutating": True}
    with (
        admission_webhook(cluster, namespace, signing("one"), **options),
        admission_webhook(cluster, namespace, signing("two"), **options),
    ):
        namespace.create(config_map("signed", trail="sent"))
    trail = dig(namespace.get("ConfigMap", "signed"), "data.trail")
    assert trail in ("sent one two", "sent two one"), (
        f"each webhook should add its name to what the one before it left, but the ConfigMap has {trail!r}"
    )


def check_defaults(cluster, namespace):
    with admission_webhook(cluster, namespace, inject, mutating=True):
        namespace.create(namespace.pod("injected", nodeSelector=NO_NODE))
    container = dig(namespace.get("Pod", "injected"), "spec.initContainers[0]", {})
    wanted = {"name": "injected", **DEFAULTS}
    assert wanted.items() <= container.items(), f"the injected init container should have {wanted}, but is {container}"


def check_custom_objects(cluster, namespace, gadgets):
    def holds(name, operation, colour):
        wanted, stored = {"colour": colour, "stamp": f"{operation} {colour}"}, gadgets.data(name)
        assert stored == wanted, f"the gadget {name} should be patched and pruned to {wanted}, but has {stored}"

    def is_pruned(reply):
        assert "stray" not in reply["data"], f"the patched field outside the schema should be pruned: {reply['data']}"

    options = {"resources": ["gadgets"], "operations": ["CREATE", "UPDATE"], "mutating": True}
    with admission_webhook(cluster, namespace, stamp, **options):
        is_pruned(namespace.create(gadgets.manifest("early", colour="red")))
        holds("early", "CREATE", "red")

        # The new key comes with the new storage version, and so shows when the server has taken that up.
        moved = {"spec": {"versions": gadgets.versions("v2", *KEYS, "later")}}
        cluster.patch("CustomResourceDefinition", gadgets.name, moved)
        probe = gadgets.manifest("probe", "v2", colour="grey", later="yes")
        namespace.until(
            "gadgets to be stored as v2",
            lambda: dig(namespace.try_create(probe, dry_run=True).body, "data.later"),
            judged=False,
        )
        is_pruned(namespace.patch(gadgets.kind("v2"), "early", {"data": {"colour": "blue"}}))
        holds("early", "UPDATE", "blue")
        is_pruned(namespace.create(gadgets.manifest("late", "v2", colour="green")))
        holds("late", "CREATE", "green")


@pytest.mark.behaviour("core/webhook-mutates", needs=NEEDS, uses=("webhooks", "custom-resources"), docs=DOCS, seconds=5)
def test_webhook_mutates(cluster, namespace, observed):
    """A mutating webhook's patch MUST be stored, be shown to the next webhook, and get defaults and pruning.

    An injected init container gets its defaults. A custom object is patched before and after its storage version
    changes, and loses a patched field that its schema lacks. Without the webhooks, the same objects are stored as sent.
    """
    gadgets = Gadgets(cluster, namespace, *KEYS)
    cluster.create(gadgets.definition)
    check_order(cluster, namespace)
    check_defaults(cluster, namespace)
    gadgets.wait_served()
    check_custom_objects(cluster, namespace, gadgets)

    plain = [
        namespace.create(config_map("plain", trail="sent"))["data"],
        namespace.create(gadgets.manifest("plain", colour="red"))["data"],
        namespace.create(namespace.pod("plain", nodeSelector=NO_NODE))["spec"].get("initContainers"),
    ]
    assert plain == [{"trail": "sent"}, {"colour": "red"}, None], (
        f"without the webhooks, objects should be stored as sent, but have {plain}"
    )
    return observed.present()
