"""Volumes that hold a ConfigMap's or a Secret's keys or a pod's fields, and the checks of their files.

Each function gives sources by the name of their folder, and the checks for a container that mounts them.
"""

import base64

from kubematrix.testing import NotRun, dig

from ..pods.amounts import SIZED, UNSIZED
from ..pods.checks import DENIED, READ_ONLY, script

TEXTS = {"configMap": "sea green", "secret": "open sesame"}
BINARY = base64.b64encode(bytes([0, 255, 10, 13, 128, 7, 0])).decode()
GROUP = 4321
NOT_ROOTS_GROUP = {"runAsGroup": 2345}
"""Without it a process has the group 0, which owns the files."""


def create_source(namespace, kind, name="source", text=None):
    """A ConfigMap or a Secret with the keys `text` and `binary`."""
    keys = {"text": text or TEXTS[kind]}
    if kind == "secret":
        body = {"kind": "Secret", "stringData": keys, "data": {"binary": BINARY}}
    else:
        body = {"kind": "ConfigMap", "data": keys, "binaryData": {"binary": BINARY}}
    namespace.create({"metadata": {"name": name}, **body})


def plain(kind, name="source", **fields):
    named = {"configMap": {"name": name}, "secret": {"secretName": name}}
    return {kind: named.get(kind, {}) | fields}


def projected(kind, name="source", **fields):
    mode = {"defaultMode": fields.pop("defaultMode")} if "defaultMode" in fields else {}
    named = {} if kind == "downwardAPI" else {"name": name}
    return {"projected": {"sources": [{kind: named | fields}], **mode}}


def field(path, field_path="metadata.name", **options):
    return {"path": path, "fieldRef": {"fieldPath": field_path}, **options}


def holds(path, text, mode):
    return {f"cat {path}": text, f"stat -Lc %a {path}": mode}


def lists(folder, names):
    return {f"echo $(ls {folder})": names}


def keys(kind, form):
    """The source of this kind whole, with a mode, and by items. `form` is `plain` or `projected`."""
    name, text = kind.lower(), TEXTS[kind]
    items = [{"key": "text", "path": "deep/renamed"}, {"key": "text", "path": "own-mode", "mode": 0o505}]
    sources = {
        name: form(kind),
        f"{name}-mode": form(kind, defaultMode=0o604),
        f"{name}-items": form(kind, defaultMode=0o444, items=items),
    }
    return sources, {
        **lists(f"/{name}", "binary text"),
        **holds(f"/{name}/text", text, "644"),
        f"base64 /{name}/binary": BINARY,
        f"touch /{name}/new": READ_ONLY,
        **holds(f"/{name}-mode/text", text, "604"),
        **lists(f"/{name}-items", "deep own-mode"),
        **holds(f"/{name}-items/deep/renamed", text, "444"),
        **holds(f"/{name}-items/own-mode", text, "505"),
    }


def for_group(kind, form, *, has_group):
    """A file of the mode 0440, in a pod with the fsGroup GROUP or with none."""
    name = f"{kind.lower()}-group"
    path = f"/{name}/text"
    content, owner = (TEXTS[kind], f"0:{GROUP}") if has_group else (DENIED, "0:0")
    return {name: form(kind, defaultMode=0o440)}, holds(path, content, "440") | {f"stat -Lc %u:%g {path}": owner}


def fields(form, pod):
    """The pod's name, and the resources of its container `sized`."""
    amounts = [
        {"path": name, "resourceFieldRef": {"containerName": "sized", **own}} for name, (own, _) in SIZED.items()
    ]
    sources = {
        "fields": form("downwardAPI", items=[field("name"), *amounts]),
        "fields-mode": form("downwardAPI", defaultMode=0o604, items=[field("deep/name"), field("own", mode=0o505)]),
    }
    return sources, {
        **holds("/fields/name", pod, "644"),
        **{f"cat /fields/{name}": value for name, (_, value) in SIZED.items()},
        **holds("/fields-mode/deep/name", pod, "604"),
        **holds("/fields-mode/own", pod, "505"),
    }


def default_limits(form, amounts=None):
    """The limits of the container `main`, which has none. `amounts` are its node's, once that is known."""
    items = [{"path": name, "resourceFieldRef": {"containerName": "main", **own}} for name, own in UNSIZED.items()]
    checks = {f"cat /limits/{name}": amounts and amounts[name] for name in UNSIZED}
    return {"limits": form("downwardAPI", items=items)}, checks


def together(*parts):
    return tuple({key: value for one in side for key, value in one.items()} for side in zip(*parts, strict=True))


def mounting(sources):
    """The options of `namespace.pod` that mount each source at the folder of its name."""
    return {
        "container": {"volumeMounts": [{"name": name, "mountPath": f"/{name}"} for name in sources]},
        "volumes": [{"name": name, **source} for name, source in sources.items()],
    }


def create_reader(namespace, name, sources, checks, *others, fs_group=None):
    """A pod whose container `main` mounts the sources and runs the checks, beside the `others`."""
    groups = NOT_ROOTS_GROUP | {"fsGroup": fs_group}
    manifest = namespace.pod(name, script(checks), securityContext=groups, **mounting(sources))
    manifest["spec"]["containers"] += others
    pod = namespace.create(manifest)
    if not fs_group and (given := dig(pod, "spec.securityContext.fsGroup")) is not None:
        raise NotRun(
            f"needs a pod without an fsGroup, which changes its files' modes, but the cluster gives it {given}"
        )
    return pod
