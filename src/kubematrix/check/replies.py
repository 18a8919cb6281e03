"""Turns the server's warnings and refusals into findings."""

import re
from collections.abc import Iterator

from kubematrix.check.fields import finding, locate, spell
from kubematrix.check.offspring import Offspring
from kubematrix.check.results import Finding
from kubematrix.client.reply import Reply, dig
from kubematrix.manifests import Manifest

UNKNOWN_FIELD = "unknown field"
_NO_VERDICT = re.compile(r'User ".*" cannot \w+ resource|attempting to grant RBAC|does not support dry run')


def gives_no_verdict(reply: Reply) -> bool:
    """Whether the request failed for a reason that says nothing about the object."""
    if reply.status == 500:
        return re.search(r"failed calling webhook|conversion webhook|etcdserver|deadline", reply.message) is not None
    return reply.status in (401, 429, 502, 503, 504) or _NO_VERDICT.search(reply.message) is not None


def from_warnings(manifest: Manifest, reply: Reply) -> Iterator[Finding]:
    for warning in reply.warnings:
        field, _, rest = warning.partition(": ")
        if unknown := re.fullmatch(r'unknown field "(.*)"', warning):
            # We ask for a warning so as to learn the object's other faults too. kubectl asks for a refusal.
            yield finding("rejected", manifest, unknown[1], UNKNOWN_FIELD)
        elif warning.startswith(f"{manifest.api_version} {manifest.kind} "):
            yield finding("warned", manifest, "apiVersion", warning)
        elif rest and " " not in field and locate(field, manifest.body):
            yield finding("warned", manifest, field, rest)
        else:
            yield finding("warned", manifest, "", warning)


def from_refusal(manifest: Manifest, reply: Reply) -> list[Finding]:
    causes = [cause for cause in dig(reply.body, "details.causes", []) if cause.get("message")]
    if reply.status != 422 or not causes:
        return [finding("rejected", manifest, "", _without_excerpt(reply.message))]
    return [
        finding("rejected", manifest, cause.get("field", "").replace("<nil>", ""), _shortened(cause["message"]))
        for cause in causes
    ]


def from_offspring(manifest: Manifest, child: Offspring, reply: Reply) -> Iterator[Finding]:
    causes = [cause for cause in dig(reply.body, "details.causes", []) if cause.get("message") and cause.get("field")]
    said = [(f".{cause['field']}", cause["message"]) for cause in causes] if reply.status == 422 else []
    for field, why in said or [("", reply.message.rpartition(" is forbidden: ")[2])]:
        message = f"it is stored, but its {child.what} are refused: {_shortened(why)}"
        yield finding("rejected", manifest, spell(child.template) + field, message, about=child.what)


def _without_excerpt(message: str) -> str:
    """Old servers quote the text around a fault, which may be a Secret's data."""
    return _shortened(message.partition(", error found in #")[0])


def _shortened(message: str) -> str:
    """Some messages hold a dump of the whole value, with the reason at the end."""
    return message if len(message) <= 1000 else f"{message[:400]} [...] {message[-500:]}"
