import time

import pytest

from kubematrix.testing import Setup, dig

from .paging import add, names_in, page

NAMES = [f"item-{number}" for number in range(5)]
EARLY, LATE = "item-0-new", "item-3-new"
"""Made after the first page. One sorts within it, and the other after it."""


@pytest.mark.behaviour(
    "core/list-expired-continue",
    needs="long-waits",
    setup=Setup(flags={"apiserver": {"etcd-compaction-interval": "2s"}}),
    docs="https://kubernetes.io/docs/reference/using-api/api-concepts/#retrieving-large-results-sets-in-chunks",
    seconds=15,
)
def test_list_expired_continue(cluster, namespace, observed):
    """A continue token whose revision was compacted MUST get 410, with a token that goes on in the present state.

    With the default compaction, a token lasts for five to ten minutes. It is given fifteen to expire.
    """
    pause, seconds = (0.5, 60) if cluster.offers("flags") else (10, 900)
    add(namespace, *NAMES)

    def two_pages():
        first = page(namespace, 2).require()
        assert dig(first, "metadata.continue"), f"the first page should have a token, but has {first['metadata']}"
        return first["metadata"], page(namespace, token=first["metadata"]["continue"])

    # The quick compaction may overtake a slow client.
    first, fresh = namespace.until("a fresh token to work", two_pages, lambda both: both[1].status != 410, seconds=45)
    assert names_in(fresh.require()) == NAMES[2:], f"a fresh token should give {NAMES[2:]}: {names_in(fresh.body)}"
    add(namespace, EARLY, LATE)

    def use_old_token():
        time.sleep(pause)  # spares the server thousands of requests
        return page(namespace, token=first["continue"])

    expired = namespace.until("the token to expire", use_old_token, lambda reply: not reply.ok, seconds=seconds)
    token = dig(expired.body, "metadata.continue")
    assert (expired.status, expired.body.get("reason")) == (410, "Expired") and token, (
        f"an expired token should get 410 with a new one, but got {expired.text}"
    )
    resumed, wanted = page(namespace, token=token).require(), sorted([*NAMES[2:], LATE])
    assert names_in(resumed) == wanted, f"the new token should give {wanted}, but gives {names_in(resumed)}"
    old, new = first["resourceVersion"], resumed["metadata"]["resourceVersion"]
    assert int(new) > int(old), f"the new token should read at a resourceVersion after {old}, but reads at {new}"
    return observed.present()
