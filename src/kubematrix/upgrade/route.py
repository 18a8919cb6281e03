"""The releases that an upgrade passes through."""

from collections.abc import Callable

from kubematrix.model.errors import InputError, Unavailable
from kubematrix.model.versions import Version


def route(start: Version, end: Version, resolve: Callable[[Version], Version]) -> list[Version]:
    """Both ends, and the newest patch of each minor between them."""
    first, last = (start, end) if end.line < start.line else (resolve(start), resolve(end))
    if last < first:
        raise InputError(f"{first} to {last} is a downgrade, which Kubernetes doesn't support. Name the older first.")
    if last == first:
        raise InputError(f"both ends are {first}. Name a later release to upgrade to.")
    between = []
    for minor in (Version(1, number) for number in range(first.minor + 1, last.minor)):
        try:
            between.append(resolve(minor))
        except Unavailable as error:
            raise Unavailable(
                f"the way from {first} to {last} leads through {minor}, as the API server may not skip a minor. {error}"
            ) from None
    return [first, *between, last]
