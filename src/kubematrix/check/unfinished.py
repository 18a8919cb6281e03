"""Recognises input that another tool was to finish first: encrypted values, and placeholders."""

import re
from collections.abc import Iterator
from typing import Any

import msgspec

from kubematrix.check.fields import finding, locate
from kubematrix.check.results import Finding
from kubematrix.client.reply import dig
from kubematrix.manifests import Manifest
from kubematrix.model.affects import placed_pods_in

_PLACEHOLDER = re.compile(
    r"\$\{\{?[\w:=.\- ]+\}?\}|\$\(\w+\)|\$[A-Z][A-Z0-9_]+|\{\{[^{}]{1,80}\}\}|"
    r"#\{\w+\}#?|<[\w :/#-]+>|__[A-Z0-9_]+__|%[A-Z_]+%"
)
_SUBSTITUTE = "Substitute it first, as with envsubst, and pipe in the result."


def encryption(manifest: Manifest) -> Finding | None:
    if not dig(manifest.body, "sops.mac"):
        return None
    remedy = "Pipe in the output of `sops --decrypt`."
    return finding("rejected", manifest, "sops", "it is encrypted with SOPS, so no server takes it.", remedy=remedy)


def with_placeholder_named(manifest: Manifest, fault: Finding) -> Finding:
    """Only a field that is refused is suspected: any other may be meant for a shell."""
    value: Any = manifest.body
    for step in locate(fault.field or "", value):
        value = value[step]
    if fault.verdict not in ("rejected", "not-served") or not fault.field:
        return fault
    texts = [*value.keys(), *value.values()] if isinstance(value, dict) else [value]
    quoted = [text for text in texts if text is value or str(text) in fault.message]
    if not (name := next(filter(None, map(placeholder_in, quoted)), None)):
        return fault
    name = "the value" if manifest.kind == "Secret" and not fault.field.startswith("metadata") else name
    message = f"{fault.message.rstrip('.')}. It seems that {name} is an unfilled placeholder."
    return msgspec.structs.replace(fault, message=message, remedy=_SUBSTITUTE)


def unfilled_images(manifest: Manifest) -> Iterator[Finding]:
    """A server takes any text for an image, but no kubelet does."""
    for template, pod in placed_pods_in(manifest.body):
        for group in ("initContainers", "containers"):
            for index, container in enumerate(pod[group] if isinstance(pod.get(group), list) else ()):
                if isinstance(container, dict) and (name := placeholder_in(container.get("image"))):
                    message = f"no kubelet can pull this image. It seems that {name} is an unfilled placeholder."
                    place = (*template, "spec", group, index, "image")
                    yield finding("rejected", manifest, place, message, remedy=_SUBSTITUTE)


def placeholder_in(value: Any) -> str | None:
    return match[0] if isinstance(value, str) and (match := _PLACEHOLDER.search(value)) else None
