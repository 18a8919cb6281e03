"""Checks one object on one server."""

import re
from collections.abc import Iterator
from functools import partial

from kubematrix.check import replies, unfinished
from kubematrix.check.dry_run import Answer, DryRun
from kubematrix.check.fields import finding, locate
from kubematrix.check.losses import Losses
from kubematrix.check.offspring import offspring_of
from kubematrix.check.preparation import as_new
from kubematrix.check.remedies import REPEATED_KEY
from kubematrix.check.results import Finding
from kubematrix.check.schema import Schema
from kubematrix.client.discovery import Resource, is_built_in
from kubematrix.client.reply import Object
from kubematrix.manifests import FieldPath, Manifest
from kubematrix.model.errors import NotRun
from kubematrix.model.versions import Version

NAMESPACE_NAME = re.compile(r"[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?")


class NoVerdict(Exception):
    """The server's answer is not about the object."""


class Inspector:
    def __init__(self, dry_run: DryRun, schema: Schema, version: Version) -> None:
        self._dry_run, self._schema, self._losses = dry_run, schema, Losses()
        self._names_unknown_fields = version.at_least("1.25")

    def inspect(self, manifest: Manifest, resource: Resource, namespace: str | None) -> list[Finding]:
        if encrypted := unfinished.encryption(manifest):
            return [encrypted]
        found = [unfinished.with_placeholder_named(manifest, one) for one in self._ask(manifest, resource, namespace)]
        if is_built_in(manifest.group) and manifest.source == "manifest" and not manifest.is_stored:
            found += unfinished.unfilled_images(manifest)
        return sorted(dict.fromkeys(found), key=lambda one: one.line)

    def _ask(self, manifest: Manifest, resource: Resource, namespace: str | None) -> list[Finding]:
        if namespace and not NAMESPACE_NAME.fullmatch(namespace):
            rule = "a namespace's name is up to 63 lower-case letters, digits and hyphens, with no hyphen at an end"
            return [finding("rejected", manifest, "metadata.namespace", rule)]
        send = partial(self._send, resource, namespace)
        answer = send(as_new(manifest, namespace))
        found = [*self._remarks(manifest, answer)]
        if answer.reply.ok:
            unknown = {
                locate(f.field or "", manifest.body) for f in found if f.message.startswith(replies.UNKNOWN_FIELD)
            }
            found += [
                self._loss(manifest, path, fate)
                for path, fate in self._losses.find(manifest, answer, send)
                if not any(path[:length] in unknown for length in range(1, len(path) + 1))
            ]
            found += self._of_offspring(manifest, answer.reply.body, namespace) if is_built_in(manifest.group) else ()
        else:
            found += self._refusal(manifest, answer)
        return found

    def _loss(self, manifest: Manifest, path: FieldPath, fate: str) -> Finding:
        gate = remedy = None
        if is_built_in(manifest.group):
            if gate := self._schema.gate_of(manifest.body, path):
                remedy = f"Turn on the feature gate {gate}, or do without the field."
            elif self._dry_run.own_server and (gate := self._schema.gate_named_after(path)):
                remedy = f"Turn on the feature gate {gate}, which is off and has the field's name, or do without it."
        return finding("dropped", manifest, path, fate, gate=gate, remedy=remedy)

    def _of_offspring(self, manifest: Manifest, stored: Object, namespace: str | None) -> Iterator[Finding]:
        for child in offspring_of(stored):
            try:
                reply = self._send(child.resource, namespace, child.body).reply
            except NotRun:
                self._dry_run.assumptions.add(f"you may not create {child.what}, so those of workloads were not tried")
                continue
            # In a live cluster, the quota may be full of the very pods that these would replace.
            if not reply.ok and (self._dry_run.own_server or "exceeded quota" not in reply.message):
                yield from replies.from_offspring(manifest, child, reply)

    def _send(self, resource: Resource, namespace: str | None, body: dict[str, object]) -> Answer:
        answer = self._dry_run.send(resource, namespace, body)
        if replies.gives_no_verdict(answer.reply):
            raise NoVerdict(answer.reply.message)
        return answer

    def _remarks(self, manifest: Manifest, answer: Answer) -> Iterator[Finding]:
        for line, key in manifest.repeated_keys:
            yield Finding("warned", line, key, f"{REPEATED_KEY}, and its earlier value is ignored")
        for reply in answer.warned:
            yield from replies.from_warnings(manifest, reply)
        if not self._names_unknown_fields and is_built_in(manifest.group):
            for misfit in self._schema.misfits(answer.sent):
                if misfit.wanted is None:
                    yield finding("dropped", manifest, misfit.path, f"{replies.UNKNOWN_FIELD}, which the server drops")

    def _refusal(self, manifest: Manifest, answer: Answer) -> list[Finding]:
        """A body that can't be decoded is refused with Go's names for the field, so the schema has to find it."""
        misfits = self._schema.misfits(answer.sent) if answer.reply.status == 400 else []
        if "cannot be handled as" in answer.reply.message and (wrong := [m for m in misfits if m.wanted]):
            return [finding("rejected", manifest, path, f"the value must be {wanted}") for path, wanted in wrong]
        return replies.from_refusal(manifest, answer.reply)
