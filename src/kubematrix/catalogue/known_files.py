"""Reads files of known failures. Every value is text, so that an unquoted 1.30 stays 1.30."""

from pathlib import Path

import yaml

from kubematrix.files import read_user_text
from kubematrix.manifests import loaders
from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.known import KnownFailure, checked

_REQUIRED = ("behaviour", "versions", "reason")
_KEYS = (*_REQUIRED, "symptom", "link", "measured")
_SPELLINGS = {"behavior": "behaviour", "version": "versions"}


def read_known(path: Path) -> list[KnownFailure]:
    text = read_user_text(path)
    try:
        documents = list(yaml.compose_all(text, Loader=loaders.AS_TEXT))
    except yaml.YAMLError as error:
        at, problem = loaders.explain(error, text)
        raise InputError(f"{path}{f':{at}' if at else ''} is not valid YAML: {problem}") from None
    entries = []
    for document in documents:
        if document.value == "":
            continue
        if not isinstance(document, yaml.SequenceNode):
            raise InputError(f"{path} must be a YAML list of entries, each beginning with '- behaviour: ID'.")
        for node in document.value:
            line = node.start_mark.line + 1
            try:
                entries.append(_entry(node, f"{path.name}:{line}"))
            except InputError as error:
                raise InputError(f"{path}:{line}: {error}") from None
    return entries


def _entry(node: yaml.Node, source: str) -> KnownFailure:
    if not isinstance(node, yaml.MappingNode):
        raise InputError(f"an entry needs the keys {', '.join(_REQUIRED)}.")
    fields: dict[str, yaml.Node] = {}
    for key, value in node.value:
        name = _text(key, "a key").lower()
        name = _SPELLINGS.get(name, name)
        if name not in _KEYS:
            raise unknown_choice("key", name, _KEYS)
        if fields.setdefault(name, value) is not value:
            raise InputError(f"the key {name} is there twice. Begin each entry with '- '.")
    if missing := [key for key in _REQUIRED if key not in fields or not fields[key].value]:
        raise InputError(f"the entry has no {' and no '.join(missing)}. Every entry needs {', '.join(_REQUIRED)}.")
    listed = fields["versions"].value if isinstance(fields["versions"], yaml.SequenceNode) else [fields["versions"]]
    versions = tuple(span for item in listed for span in _text(item, "versions").split(","))
    texts = {key: _text(fields[key], key) for key in ("behaviour", "reason", "symptom", "link") if key in fields}
    # Unquoted, "symptom: #42 is stuck" is a comment, and the entry would excuse every failure.
    if isinstance(symptom := fields.get("symptom"), yaml.ScalarNode) and not (symptom.value or symptom.style):
        raise InputError("the symptom is empty. Put it in quotes, or leave the key out to accept any failure.")
    return checked(KnownFailure(versions=versions, source=source, **texts))


def _text(node: yaml.Node, what: str) -> str:
    if not isinstance(node, yaml.ScalarNode):
        raise InputError(f"{what} must be plain text. Put it in quotes.")
    return str(node.value).strip()
