"""Fields, from OpenAPI v2, which every release serves. Their allowed values, which only v3 has."""

import re

from kubematrix.client.discovery import group_path
from kubematrix.client.reply import Object
from kubematrix.client.waiting import poll
from kubematrix.diff.probes.scan import SETTLE_SECONDS, Scan
from kubematrix.model.errors import NotRun

_DEPRECATED = re.compile(r"(^|\n|\. )(Deprecated|DEPRECATED)\b|\b[Tt]his (field )?is deprecated")
_MERGING = {"x-kubernetes-list-type": "list type", "x-kubernetes-patch-merge-key": "merged by"}


def probe_fields(survey: Scan) -> None:
    with survey.or_gap("fields"):
        for name, schema in (survey.document("/openapi/v2").get("definitions") or {}).items():
            survey.facts("fields")[type_name(name)] = fields_of(schema)


def probe_values(survey: Scan) -> None:
    with survey.or_gap("values"):
        if not survey.cluster.access.spec.version.at_least("1.24"):
            raise NotRun("OpenAPI v3 is served from 1.24")
        wanted = {group_path(api)[1:] for api in survey.snapshot.facts.get("apis", {})}
        wanted.discard("apis/apiregistration.k8s.io/v1")  # the first releases with v3 never list it
        # The list of documents fills up in the background, after the server says that it is ready.
        paths = poll(
            "the list of OpenAPI documents",
            lambda: wanted & set(survey.document("/openapi/v3").get("paths") or {}),
            lambda paths: paths == wanted or not survey.fresh,
            seconds=SETTLE_SECONDS,
            describe=lambda paths: f"it lacks {sorted(wanted - paths)}",
        )
        for path in sorted(wanted - paths):
            survey.gap("values", f"{path.partition('/')[2]} ", "it has no OpenAPI v3 document")
        for path in sorted(paths):
            # A type is in no document but those that use it, so one that is refused leaves no false difference.
            with survey.or_gap("values", prefix=f"{path.partition('/')[2]} "):
                schemas = survey.document(f"/openapi/v3/{path}").get("components", {}).get("schemas") or {}
                survey.facts("values").update({type_name(name): values_of(one) for name, one in schemas.items()})


def type_name(name: str) -> str:
    """io.k8s.api.core.v1.PodSpec becomes core.v1.PodSpec."""
    return re.sub(r"^io\.k8s\.(api|[\w-]+\.pkg(\.apis)?)\.", "", name)


def fields_of(schema: Object, within: str = "") -> dict[str, str]:
    """A custom resource nests its fields, where a built-in type refers to other types."""
    fields = {}
    for name, field in (schema.get("properties") or {}).items():
        words = [_type(field)]
        words += ["required"] * (name in (schema.get("required") or []))
        words += ["deprecated"] * bool(_DEPRECATED.search(field.get("description", "")))
        words += [f"{label} {field[key]}" for key, label in _MERGING.items() if field.get(key, "atomic") != "atomic"]
        fields[within + name] = ", ".join(words)
        fields |= fields_of(field.get("items") or field, f"{within}{name}.")
    return fields


def values_of(schema: Object, within: str = "") -> dict[str, str]:
    values = {}
    for name, field in (schema.get("properties") or {}).items():
        inner = field.get("items") or field
        if inner.get("enum"):
            values[within + name] = ", ".join(sorted({str(value) or '""' for value in inner["enum"]}))
        values |= values_of(inner, f"{within}{name}.")
    return values


def _type(field: Object) -> str:
    if "$ref" in field:
        return str(field["$ref"]).rpartition(".")[2]
    if isinstance(field.get("items"), dict):
        return f"list of {_type(field['items'])}"
    if isinstance(field.get("additionalProperties"), dict):
        return f"map of {_type(field['additionalProperties'])}"
    return str(field.get("format") or field.get("type") or "any")
