"""The verbs: one routine that takes any built-in kind through its life in the API, with its controls."""

import secrets

from kubematrix.testing import dig

from .watching import steps, watching

LABEL = "kubematrix.test/verbs"
CONDITIONS = [{"conditions": [{"type": f"kubematrix.test/{step}", "status": "True"}]} for step in ("Put", "Patched")]
"""`statuses` for any kind that has plain conditions."""
_NOTE = "kubematrix.test/step"
_SECONDS = 60
_NOT_COMPARED = ("image", "seccompProfile")
"""Every pod of ours has them. A cluster's policy may lead the one to its mirror, and the other came in 1.19."""


def take_the_verbs(
    cluster, namespace, manifest, *, change=None, statuses=(), collection=True, release=None, ignores_status=True
):
    """Creates, gets, lists, replaces, patches and deletes four objects of one kind, while a watch sees each step.

    The controls: an object with another label is never selected, and a stale resourceVersion gets 409.

    manifest: the object, as the server will store it, without a name. Without an apiVersion it is the preferred one.
        Or a function from a unique name to the object, which may then give itself another name.
    change: a merge patch outside metadata that the kind allows, as {"spec": {"paused": True}}. The replacement makes
        it. Its spec is also sent to /status, which must ignore it.
    statuses: for a kind with /status, two merge patches of the status that no controller would write. The first
        replaces and the second patches. The first is also sent to the main resource, which must ignore it.
    collection: False for a kind that has no collection delete.
    release: called with each deleted object's name, to take off a finalizer that no controller here will.
    ignores_status: False for a kind whose main resource takes a status too.
    """
    change = change or {}
    verbs = _Verbs(cluster, namespace, manifest, release or (lambda name: None))
    with watching(namespace.api, verbs.path, labelSelector=verbs.selector, resourceVersion=verbs.began) as watch:
        other = verbs.create("other", f"not-{verbs.label}")
        first, *rest = made = [verbs.create(suffix, verbs.label) for suffix in "abc"]
        verbs.check_lists(made)
        if statuses and ignores_status:
            verbs.send_stray_status(first, statuses[0])
        if statuses:
            verbs.write_status(first, change, *statuses)
        verbs.replace(first, change)
        verbs.patch(first, change)
        verbs.refuse_stale(first, change)
        verbs.delete(first)
        verbs.check_staying(rest)
        verbs.delete_all(rest, collection)
        verbs.check_watch(watch, made)
    verbs.check_survived(other)
    verbs.delete(other)


def differences(wanted, found, path=""):
    """Where `found` lacks what `wanted` says. It may hold more, as defaults and admission add to an object."""
    if isinstance(wanted, dict) and isinstance(found, dict | None):
        keys = (key for key in wanted if key not in _NOT_COMPARED)
        return [one for key in keys for one in differences(wanted[key], (found or {}).get(key), f"{path}.{key}")]
    if isinstance(wanted, list) and isinstance(found, list):
        same = all(any(not differences(item, candidate) for candidate in found) for item in wanted)
    else:
        same = wanted == found or (not wanted and found is None)
    return [] if same else [f"{path.lstrip('.')} is {found!r} and not {wanted!r}"]


def _merged(base, patch):
    if not (isinstance(base, dict) and isinstance(patch, dict)):
        return patch
    both = base | {key: _merged(base.get(key), value) for key, value in patch.items()}
    return {key: value for key, value in both.items() if value is not None}


def _name(thing):
    return thing["metadata"]["name"]


def _noted(step):
    return {"metadata": {"annotations": {_NOTE: step}}}


class _Verbs:
    def __init__(self, cluster, namespace, manifest, release):
        self._cluster, self._namespace, self._release = cluster, namespace, release
        self.label = f"{namespace.name}-{secrets.token_hex(2)}"
        self.selector = f"{LABEL}={self.label}"
        build = manifest if callable(manifest) else lambda name: _merged(manifest, {"metadata": {"name": name}})
        names = {suffix: f"{self.label}-{suffix}" for suffix in ("a", "b", "c", "other")}
        self._manifests = {key: _merged({"metadata": {"name": name}}, build(name)) for key, name in names.items()}
        sample = self._manifests["a"]
        self._title = sample["kind"]
        self._kind = f"{sample.get('apiVersion') or namespace.api_version(self._title)}/{self._title}"
        self.path = namespace.path(self._kind)
        listed = namespace.api.get(self.path, params={"labelSelector": self.selector}).require()
        assert not listed.get("items"), f"a new label should select no {self._title}, but selects {listed['items']}"
        self.began = listed["metadata"]["resourceVersion"]
        self._first = {}
        """What the first object was made with. No write may lose what it doesn't change."""
        self._written = []
        """For the watch: each write's reply, and what that had to hold."""

    def create(self, suffix, label):
        sent = _merged(self._manifests[suffix], {"metadata": {"labels": {LABEL: label}}})
        reply = self._namespace.try_create(sent)
        assert reply.status == 201, f"a {self._title} should be created, but: {reply}"
        self._holds("as created", sent, reply.body)
        if suffix == "a":
            self._first = _merged(sent, {"metadata": {"uid": reply.body["metadata"]["uid"]}, "status": None})
            self._holds("as read back", self._first, self._get(reply.body))
        return reply.body

    def check_lists(self, made):
        wanted = sorted((_name(thing), thing["metadata"]["uid"]) for thing in made)
        for path in dict.fromkeys((self.path, self._cluster.path(self._kind))):
            items = self._namespace.api.get(path, params={"labelSelector": self.selector}).require().get("items") or []
            found = sorted((_name(thing), thing["metadata"]["uid"]) for thing in items)
            assert found == wanted, f"the list of {path} by label should hold {wanted}, but holds {found}"

    def send_stray_status(self, thing, status):
        _, after = self._write("PUT", thing, {"status": status})
        assert differences(status, after.get("status")), (
            f"a status sent to the {self._title} itself should be ignored, but it has {after.get('status')}"
        )

    def write_status(self, thing, change, replaced, patched):
        stray = {"spec": change["spec"]} if "spec" in change else {}
        for method, status in (("PUT", replaced), ("PATCH", patched)):
            before, after = self._write(method, thing, {"status": status} | stray, "status")
            self._wrote(f"after a {method} of /status", {"status": status}, after)
            assert after.get("spec") == before.get("spec"), (
                f"a {method} of the {self._title}'s /status should leave its spec {before.get('spec')}, "
                f"but made it {after.get('spec')}"
            )

    def replace(self, thing, change):
        wanted = _merged(change, _noted("replaced"))
        self._wrote("as replaced", wanted, self._write("PUT", thing, wanted)[1])

    def patch(self, thing, change):
        pointer = f"/metadata/annotations/{_NOTE.replace('/', '~1')}"
        patches = {
            "merge": _noted("merge"),
            "json": [{"op": "replace", "path": pointer, "value": "json"}],
            "strategic": _noted("strategic"),
        }
        for style, patch in patches.items():
            after = self._namespace.patch(self._kind, _name(thing), patch, style=style)
            self._wrote(f"after a {style} patch", _merged(change, _noted(style)), after)

    def refuse_stale(self, thing, change):
        stale = _merged(_noted("stale"), {"metadata": {"resourceVersion": thing["metadata"]["resourceVersion"]}})
        reply = self._namespace.api.request("PUT", self._path_of(thing), _merged(self._get(thing), stale))
        assert reply.status == 409, f"a {self._title} with a stale resourceVersion should get 409, but: {reply}"
        wanted = _merged(_merged(self._first, change), _noted("strategic"))
        self._holds("after its writes and a stale one", wanted, self._get(thing))

    def delete(self, thing):
        self._namespace.delete(self._kind, _name(thing))
        self._release(_name(thing))

    def delete_all(self, things, collection):
        if collection:
            params = {"labelSelector": self.selector, "propagationPolicy": "Background"}
            reply = self._namespace.api.request("DELETE", self.path, params=params)
            assert reply.ok, f"each {self._title} should be deleted as a collection, but: {reply}"
            for thing in things:
                self._release(_name(thing))
        else:
            for thing in things:
                self.delete(thing)
        self._namespace.until(
            f"the list of each {self._title} to be empty after their deletion",
            lambda: [_name(thing) for thing in self._list()],
            lambda left: not left,
            seconds=_SECONDS,
        )
        reply = self._namespace.try_get(self._kind, _name(things[0]))
        assert reply.status == 404, f"a deleted {self._title} should give 404, but: {reply}"

    def check_staying(self, things):
        """The deleted one may be only marked. A finalizer can take seconds, so it is waited for with the rest."""
        wanted = sorted(map(_name, things))
        found = sorted(_name(thing) for thing in self._list() if not dig(thing, "metadata.deletionTimestamp"))
        assert found == wanted, f"deleting one {self._title} should leave {wanted} untouched, but leaves {found}"

    def check_watch(self, watch, made):
        names = sorted(map(_name, made))
        for name in names:
            events = watch.through("DELETED", name)
        seen = sorted({name for _, name in steps(events)})
        assert seen == names, f"the watch of each {self._title} should keep to its selector's {names}, but saw {seen}"
        for name in names:
            life = [change for change, subject in steps(events) if subject == name]
            assert life == ["ADDED", *["MODIFIED"] * (len(life) - 2), "DELETED"], (
                f"the watch should see the {self._title} {name} added, changed and deleted, but saw {life}"
            )
        changes = (event["object"] for event in events if event["type"] == "MODIFIED")
        for when, wanted, version in self._written:
            found = next((one for one in changes if one["metadata"]["resourceVersion"] == version), None)
            assert found, f"the watch should see the {self._title} {when}, in its turn, but saw {steps(events)}"
            self._holds(f"in the watch, {when},", wanted, found)

    def check_survived(self, other):
        found = self._namespace.find(self._kind, _name(other))
        is_same = dig(found, "metadata.uid") == other["metadata"]["uid"]
        assert is_same and not dig(found, "metadata.deletionTimestamp"), (
            f"the {self._title} with another label should survive the others' deletion, but is {found or 'gone'}"
        )

    def _write(self, method, thing, patch, subresource=None):
        """The object just before and after. A controller may write in between, so a conflict means reading again."""
        api, path = self._namespace.api, self._path_of(thing, subresource)

        def attempt():
            before = api.get(path).require()
            if method == "PUT":
                return before, api.request("PUT", path, _merged(before, patch))
            bound = _merged(patch, {"metadata": {"resourceVersion": before["metadata"]["resourceVersion"]}})
            return before, api.request("PATCH", path, bound, content_type="application/merge-patch+json")

        before, reply = attempt()
        if reply.status == 409:
            what = f"a {method} of {path} to meet no conflict"
            before, reply = self._namespace.until(what, attempt, lambda tried: tried[1].status != 409, seconds=_SECONDS)
        assert reply.ok, f"a {method} of the {self._title} with {patch} should be accepted, but: {reply}"
        return before, reply.body

    def _wrote(self, when, wanted, reply):
        self._holds(when, wanted, reply)
        self._written.append((when, wanted, reply["metadata"]["resourceVersion"]))

    def _holds(self, when, wanted, found):
        wrong = differences(wanted, found)
        assert not wrong, f"the {self._title} {when} should hold what was sent, but {'; '.join(wrong)}"

    def _list(self):
        return self._namespace.list(self._kind, labels={LABEL: self.label})

    def _get(self, thing):
        return self._namespace.get(self._kind, _name(thing))

    def _path_of(self, thing, subresource=None):
        return self._namespace.path(self._kind, _name(thing), subresource)
