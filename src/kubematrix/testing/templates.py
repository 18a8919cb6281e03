"""Manifests from YAML files with Jinja2."""

from functools import lru_cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from kubematrix.client.reply import Object
from kubematrix.files import bundled, read_user_text
from kubematrix.model.errors import InputError

if TYPE_CHECKING:
    from jinja2 import Template

# What the `restricted` Pod Security level asks for. Templates get both.
POD_SECURITY = {"runAsNonRoot": True, "runAsUser": 65534, "seccompProfile": {"type": "RuntimeDefault"}}
CONTAINER_SECURITY = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}


def render(name: str | Path, folders: list[Path], values: dict[str, Any]) -> list[Object]:
    """The documents of a template, which is looked for in `folders` and then among the bundled fixtures."""
    import jinja2
    import yaml

    from kubematrix.manifests import loaders

    folders = [*folders, bundled("fixtures")]
    path = next((folder / name for folder in folders if (folder / name).is_file()), None)
    if path is None:
        raise InputError(f"there is no manifest {name} in {', '.join(map(str, folders))}")
    values = {"pod_security": POD_SECURITY, "container_security": CONTAINER_SECURITY, "affinity": {}} | values
    try:
        text = _compiled(read_user_text(path)).render(values)
        return [document for document in yaml.load_all(text, loaders.SAFE) if document is not None]
    except (jinja2.TemplateError, UnicodeError) as error:
        raise InputError(f"{path} can't be rendered: {error}") from None
    except yaml.YAMLError as error:
        raise InputError(f"{path} can't be rendered: {loaders.explain(error, text)[1]}") from None


@lru_cache(maxsize=64)
def _compiled(text: str) -> "Template":
    import jinja2

    return jinja2.Environment(undefined=jinja2.StrictUndefined, keep_trailing_newline=True).from_string(text)


def avoiding(nodes: list[str]) -> Object:
    """A pod's `affinity` that keeps it off these nodes."""
    term = {"matchFields": [{"key": "metadata.name", "operator": "NotIn", "values": [node]} for node in nodes]}
    required = {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}}
    return {"nodeAffinity": required} if nodes else {}


def merged(base: Object, changes: Object) -> Object:
    """`base` with `changes`, by the rules of a JSON merge patch: None removes a key."""
    result = dict(base)
    for key, value in changes.items():
        if value is None:
            result.pop(key, None)
        elif isinstance(value, dict) and isinstance(result.get(key), dict):
            result[key] = merged(result[key], value)
        else:
            result[key] = value
    return result
