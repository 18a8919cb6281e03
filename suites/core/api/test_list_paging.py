import pytest

from .paging import KIND, add, names_in, page

NAMES = [f"item-{number:02}" for number in range(11)]
LIMITS = (3, 1, 5, 4)
LATE, DELETED = "item-07-late", NAMES[5]


@pytest.mark.behaviour(
    "core/list-paging",
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks",
    seconds=1,
)
def test_list_paging(namespace, observed):
    """A list's pages MUST keep to their limit, count the rest down, and show one moment's objects once each."""
    add(namespace, *NAMES)
    rest, token, versions = NAMES, None, []
    for number, limit in enumerate(LIMITS, start=1):
        listed = page(namespace, limit, token).require()
        wanted, rest, metadata = rest[:limit], rest[limit:], listed["metadata"]
        assert names_in(listed) == wanted, f"page {number} should hold {wanted}, but holds {names_in(listed)}"
        token, remaining = metadata.get("continue"), metadata.get("remainingItemCount", 0)
        assert bool(token) == bool(rest), f"page {number} leaves {len(rest)} objects, but its token is {token!r}"
        assert remaining == len(rest), f"page {number} should count {len(rest)} remaining, but counts {remaining}"
        versions.append(metadata["resourceVersion"])
        if number == 1:
            add(namespace, LATE)
            namespace.delete(KIND, DELETED)
    assert len(set(versions)) == 1, f"the pages should share one resourceVersion, but have {versions}"
    anew, wanted = names_in(page(namespace).require()), sorted({*NAMES, LATE} - {DELETED})
    assert anew == wanted, f"a new list should hold {wanted}, but holds {anew}"
    return observed.present()
