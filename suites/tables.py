"""For tests whose rows differ only in data."""

import pytest

NEVER_SEEN = "It has been seen only absent, as its release has not run. It follows upstream's documents."
_NEWEST_RUN = (1, 36)


def row(id, must, default, *values, kep=None, remedy="", **marker):
    """A case that is a behaviour of its own. One with a `remedy` is breaking."""
    if kep:
        marker["docs"] = f"https://kep.k8s.io/{kep}"
    if tuple(map(int, default.split(".")[:2])) > _NEWEST_RUN:
        marker.setdefault("unverified", NEVER_SEEN)
    mark = pytest.mark.behaviour(id, must=must, default=default, breaking=bool(remedy), remedy=remedy, **marker)
    return pytest.param(*values, id=id, marks=mark)
