"""Resolves the options against this machine: a back end, exact releases and limits. A run sends that to its workers."""

import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec

from kubematrix import backends
from kubematrix.backends.base import Backend, BackendOptions
from kubematrix.backends.concurrency import most_clusters
from kubematrix.backends.pool import Pool
from kubematrix.backends.selection import select
from kubematrix.catalogue.known_files import read_known
from kubematrix.model.errors import InputError
from kubematrix.model.known import KnownFailure
from kubematrix.model.results import Column, Skipped
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Range, Version, kubelet_minors
from kubematrix.options.flags import BACKEND_OPTIONS
from kubematrix.options.values import Options

_NOT_LINUX = sys.platform != "linux"
_FOR_ONE_BACKEND = ("context", "image", "allow_cluster_changes", "allow_long_waits", "node_image", "binaries")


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
    """What was ignored or had to be guessed."""
    tags: list[str] = []
    shard: tuple[int, int] | None = None
    changed: Range | None = None


def backend_for(options: Options, *, with_nodes: bool = True) -> Backend:
    """The one that the options choose. Raises with the remedy if it can't work here."""
    # An API server alone needs neither root nor an engine on native, and starts far sooner.
    suits_native = options.binaries or options.node_version or not (with_nodes or options.node_image or _NOT_LINUX)
    return backends.choose(
        "native" if options.backend == "auto" and suits_native else options.backend, own_options(options)
    )


def own_options(options: Options) -> BackendOptions:
    return msgspec.convert(options, BackendOptions, from_attributes=True)


def pool_for(options: Options, logs: Path | None = None) -> Pool:
    return Pool(limit=options.max_clusters, keep=options.keep, logs=logs)


def check_setup(backend: Backend, setup: Setup, releases: Iterable[Version]) -> None:
    if setup.flags and (reason := backend.lacks().get("flags")):
        raise InputError(f"--k8s-component-flag can't be used: {reason}")
    for release in releases if setup.gates else ():
        backend.check_gates(release, setup.gates)


def resolve(options: Options, *, with_nodes: bool = True) -> tuple[Settings, Backend]:
    known, setup = [entry for path in options.known for entry in read_known(path)], options.setup
    backend = backend_for(options, with_nodes=with_nodes)
    selection = select(backend, list(options.version))
    if not (releases := list(selection.releases)):
        raise InputError('k8s_version is empty. Name a version, as in "1.34".')
    node_release = options.node_version and _node_release(backend, options.node_version, releases)
    check_setup(backend, setup, [*releases, *filter(None, [node_release])])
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
        notes=[*_ignored(options, backend), *selection.notes],
        setup=setup,
        globs=list(options.behaviour),
        tags=list(options.tag),
        shard=options.shard,
        changed=options.changed,
        known=known,
        strict=options.strict,
        keep=options.keep,
        max_clusters=most_clusters(backend.name, options.max_clusters),
        timeout=options.timeout or (1200 if options.allow_long_waits and not backend.disposable else 300),
    )
    return settings, backend


def _ignored(options: Options, backend: Backend) -> list[str]:
    others = [
        option for option in BACKEND_OPTIONS if option.key in _FOR_ONE_BACKEND and option.key not in backend.reads
    ]
    return [
        f"{option.flag} was ignored, as the {backend.name} back end doesn't read it. Choose another with --k8s-backend."
        for option in others
        if getattr(options, option.key)
    ]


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
