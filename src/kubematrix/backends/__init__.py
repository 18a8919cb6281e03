"""Back ends turn a spec into a running cluster."""

from importlib import import_module

from kubematrix.backends.base import Access, Backend, BackendOptions, RunningCluster
from kubematrix.model.errors import Unavailable, unknown_choice

_CLASSES = {
    "kind": "KindBackend",
    "native": "NativeBackend",
    "existing": "ExistingBackend",
}
AUTO_ORDER = ("kind", "native")
NAMES = tuple(_CLASSES)


def named(name: str, options: BackendOptions | None = None) -> Backend:
    """This back end, whether or not it works here."""
    if name not in _CLASSES:
        raise unknown_choice("back end", name, ["auto", *NAMES])
    backend: Backend = getattr(import_module(f"{__name__}.{name}"), _CLASSES[name])(options or BackendOptions())
    return backend


def choose(name: str, options: BackendOptions) -> Backend:
    """A back end that works here. Raises with the remedy otherwise."""
    if name == "auto" and options.node_image:
        name = "kind"  # another back end would quietly test something else
    causes = []
    for candidate in AUTO_ORDER if name == "auto" else (name,):
        backend = named(candidate, options)
        try:
            backend.preflight()
        except Unavailable as error:
            causes.append(f"the {candidate} back end doesn't work here: {error}")
        else:
            return backend
    raise Unavailable("\n".join(causes))


def attach(access: Access) -> RunningCluster:
    """A handle on a cluster that another process started."""
    return named(access.backend).attach(access)
