"""Removes what dead runs left behind, and nothing else."""

from dataclasses import dataclass, field

from kubematrix import backends
from kubematrix.backends import registry
from kubematrix.model.errors import KubematrixError


@dataclass
class Cleaned:
    removed: list[str] = field(default_factory=list)
    failures: list[str] = field(default_factory=list)


def remove(entry: registry.Entry) -> None:
    if entry.access:
        backends.attach(entry.access).stop()
    registry.forget(entry.folder)


def remove_abandoned(*, on_existing: bool = False) -> Cleaned:
    """Someone's own cluster is contacted only with `on_existing`, never as a side effect of another run."""
    cleaned = Cleaned()
    for entry in registry.entries():
        if entry.state != "abandoned" or (entry.access and not entry.access.disposable and not on_existing):
            continue
        try:
            remove(entry)
            cleaned.removed.append(entry.folder.name)
        except (KubematrixError, OSError) as error:
            cleaned.failures.append(f"{entry.folder.name}, left by a dead run, could not be removed: {error}")
    return cleaned
