"""API versions and resources, from discovery, and the warnings that the server gives for them."""

from kubematrix.client.deprecation import LEAVES_A_TRACE
from kubematrix.client.discovery import Resource, group_path
from kubematrix.client.reply import Object
from kubematrix.diff.probes.scan import Scan

_NOBODY = "kubematrix-no-such-object"


def probe(survey: Scan) -> None:
    with survey.or_gap("apis", "resources", "deprecations"):
        groups = survey.document("/apis").get("groups") or []
        apis = ["v1", *(version["groupVersion"] for group in groups for version in group["versions"])]
        survey.facts("apis").update({api: {} for api in apis})
        for api in apis:
            with survey.or_gap("resources", "deprecations", prefix=f"{api} "):
                for entry in survey.document(group_path(api)).get("resources") or []:
                    _add(survey, api, entry)
    if not survey.may_call_deprecated:
        survey.gap("deprecations", "", LEAVES_A_TRACE)


def _add(survey: Scan, api: str, entry: Object) -> None:
    subject, verbs = f"{api} {entry['name']}", sorted(entry.get("verbs") or [])
    aspects = {
        "kind": entry["kind"],
        "verbs": ", ".join(verbs),
        "short names": ", ".join(entry.get("shortNames") or []),
    }
    survey.facts("resources")[subject] = {aspect: value for aspect, value in aspects.items() if value}
    if "/" in entry["name"] or not survey.may_call_deprecated:
        return
    # The warning comes with any answer of the resource's handler, so ask in a way that reads and writes nothing.
    resource = Resource(api, entry["kind"], entry["name"], entry["namespaced"])
    with survey.or_gap("deprecations", prefix=subject):
        if "get" in verbs:
            reply = survey.api.get(resource.path("default", _NOBODY))
        elif "create" in verbs:
            reply = survey.api.request("POST", resource.path("default"), "{", params={"dryRun": "All"})
        else:
            return
        if reply.status in (401, 403, 503) and not reply.warnings:
            reply.require()
        survey.facts("deprecations")[subject] = {"warning": " ".join(reply.warnings)} if reply.warnings else {}
