"""A server returns an object in its newest version. What it was written in shows only in the traces of its writers."""

from collections.abc import Iterator

from kubematrix.check.fields import finding
from kubematrix.check.results import Finding
from kubematrix.check.serving import Serving
from kubematrix.manifests import Manifest, records


def unserved_traces(manifest: Manifest, serving: Serving) -> Iterator[Finding]:
    """Each is a warning, as a trace outlasts a source that has been mended or removed."""

    def is_gone(api_version: str) -> bool:
        return api_version not in ("", manifest.api_version) and not serving.find(api_version, manifest.kind)

    def advice() -> str:
        return f"Use {serving.successor(manifest.group, manifest.kind) or 'a served API'} in its source."

    if not manifest.is_stored:
        return
    if (applied := records.last_applied(manifest)) and is_gone(applied.api_version):
        place = ("metadata", "annotations", records.LAST_APPLIED)
        message = f"it was last applied as {applied.api_version}, which is not served. Applying that again would fail."
        yield finding("warned", manifest, place, message, remedy=advice(), about="last-applied")
    for index, manager, api_version in records.managers(manifest):
        if manager not in records.CONTROL_PLANE_MANAGERS and is_gone(api_version):
            message = f"{manager} last wrote it as {api_version}, which is not served. Its next such write would fail."
            entry = ("metadata", "managedFields", index)
            yield finding("warned", manifest, entry, message, remedy=advice(), about="managed-fields")
