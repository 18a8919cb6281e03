"""The run's settings: read, checked and resolved once, on the controller, and sent to every worker."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec

from kubematrix import backends
from kubematrix.backends.base import Backend, BackendOptions
from kubematrix.backends.selection import select
from kubematrix.catalogue.known_files import read_known
from kubematrix.model.deadlines import set_timeout_scale
from kubematrix.model.errors import InputError
from kubematrix.model.gates import parse_gates
from kubematrix.model.known import KnownFailure
from kubematrix.model.results import Column, Skipped
from kubematrix.model.spec import Setup, parse_component_flags
from kubematrix.model.versions import Version, kubelet_minors, parse_selectors, parse_testable
from kubematrix.plugin.concurrency import most_clusters
from kubematrix.plugin.options import backend_name, bare


class Settings(msgspec.Struct, kw_only=True):
    backend: str
    backend_options: BackendOptions
    columns: list[Column]
    skipped: list[Skipped]
    setup: Setup
    """The user's gates and flags."""
    globs: list[str]
    known: list[KnownFailure]
    strict: bool
    keep: bool
    max_clusters: int
    timeout: int
    notes: list[str] = []
    """What had to be guessed in choosing the versions."""
    tags: list[str] = []
    shard: tuple[int, int] | None = None


def backend_options(values: Mapping[str, Any]) -> BackendOptions:
    """Also puts the timeout scale in force."""
    binaries = _text(values, "binaries")
    options = BackendOptions(
        mirror=_text(values, "mirror"),
        binaries=str(Path(binaries).resolve()) if binaries else None,
        node_image=_text(values, "node_image"),
        context=_text(values, "context"),
        image=_text(values, "image"),
        allow_cluster_changes=switch(values, "allow_cluster_changes"),
        timeout_scale=_factor(values, "timeout_scale"),
    )
    set_timeout_scale(options.timeout_scale)
    return options


def choose_backend(values: Mapping[str, Any]) -> Backend:
    """`values` holds the options by key, as in {"backend": "native"}."""
    options = backend_options(values)
    name = backend_name(_text(values, "backend"))
    only_native_can = options.binaries or values.get("node_version")
    return backends.choose("native" if name == "auto" and only_native_can else name, options)


def resolve(values: Mapping[str, Any]) -> tuple[Settings, Backend]:
    # All that can be checked without the network comes first.
    selectors = parse_selectors(_words(values, "version"))
    setup = Setup(
        gates=parse_gates(_words(values, "feature_gates")),
        flags=parse_component_flags(texts(values, "component_flag")),
    )
    max_clusters, timeout = count(values, "max_clusters"), count(values, "timeout")
    globs = [glob for value in _words(values, "behaviour") for glob in value.replace(",", " ").split()]
    if values.get("behaviour") is not None and not globs:
        raise InputError("--k8s-behaviour is empty. Name a behaviour (see kubematrix list), or leave the option out.")

    known = [entry for path in texts(values, "known") for entry in read_known(Path(path))]
    wanted_on_nodes = [parse_testable(text) for text in _words(values, "node_version")]
    _text(values, "report")

    backend = choose_backend(values)
    if setup.flags and (obstacle := backend.lacks().get("flags")):
        raise InputError(f"--k8s-component-flag can't be used: {obstacle}")
    selection = select(backend, selectors)
    if not selection.releases:
        raise InputError('k8s_version is empty. Name a version, as in "1.34".')
    node_release = _node_release(backend, wanted_on_nodes[0], list(selection.releases)) if wanted_on_nodes else None
    for release in [*selection.releases, *filter(None, [node_release])] if setup.gates else ():
        backend.check_gates(release, setup.gates)
    settings = Settings(
        backend=backend.name,
        backend_options=backend.options,
        columns=[
            Column(
                version=str(release),
                requested=requested,
                backend=backend.name,
                gates=setup.gates,
                flags=setup.flags,
                node_version=str(on_nodes) if (on_nodes := node_release or backend.own_node_version()) else None,
            )
            for release, requested in selection.releases.items()
        ],
        skipped=selection.skipped,
        notes=selection.notes,
        setup=setup,
        globs=globs,
        known=known,
        strict=switch(values, "strict"),
        keep=switch(values, "keep"),
        max_clusters=most_clusters(backend.name, max_clusters),
        timeout=timeout or 300,
    )
    return settings, backend


def _node_release(backend: Backend, wanted: Version, control_planes: list[Version]) -> Version:
    if backend.name != "native" or backend.own_version():
        raise InputError("--k8s-node-version needs released binaries on native. Use --k8s-backend native.")
    for control_plane in control_planes:
        if wanted.line not in (allowed := kubelet_minors(control_plane)):
            raise InputError(
                f"upstream's skew policy allows no {wanted} kubelet under a {control_plane} control plane. "
                f"The choices are: {', '.join(map(str, allowed))}"
            )
    return backend.resolve(wanted)


def texts(values: Mapping[str, Any], key: str) -> list[str]:
    """A repeated option, or a setting with several lines or items."""
    value = values.get(key)
    if value is None:
        return []
    if isinstance(value, str):
        return [line.strip() for line in value.splitlines() if line.strip()]
    items = value if isinstance(value, list) else [value]
    for item in items:
        if not isinstance(item, str):
            raise InputError(f'k8s_{key} holds {item!r}, which is not text. Quote it, as in "1.30".')
    return items


def _text(values: Mapping[str, Any], key: str) -> str | None:
    value = values.get(key)
    if value is not None and not isinstance(value, str):
        raise InputError(f"k8s_{key} holds {value!r}, but takes one value. Write it as text in quotes.")
    return value


def _words(values: Mapping[str, Any], key: str) -> list[str]:
    return [bare(text) for text in texts(values, key)]


def switch(values: Mapping[str, Any], key: str) -> bool:
    word = bare(str(values.get(key) or "false")).lower()
    if word not in ("true", "yes", "on", "1", "false", "no", "off", "0"):
        raise InputError(f"k8s_{key} is {values[key]!r}. The choices are: true, false")
    return word in ("true", "yes", "on", "1")


def _factor(values: Mapping[str, Any], key: str) -> float:
    word = bare(str(1 if values.get(key) is None else values[key]))
    if not (re.fullmatch(r"\d*\.?\d+", word, re.ASCII) and 0 < float(word) <= 1000):
        raise InputError(f"--k8s-{key.replace('_', '-')} is {word!r}. Give a number above 0 and up to 1000, as in 2.5.")
    return float(word)


def count(values: Mapping[str, Any], key: str) -> int | None:
    if values.get(key) is None:
        return None
    word = bare(str(values[key]))
    if not (word.isascii() and word.isdigit() and 0 < int(word) < 10**7):
        raise InputError(f"--k8s-{key.replace('_', '-')} is {word!r}. Give a whole number, 1 or more.")
    return int(word)
