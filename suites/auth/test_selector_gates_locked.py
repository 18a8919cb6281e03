import pytest

from kubematrix.testing import Gates

from ..api.gates import gate_command, try_gate
from .reviews import NODE, list_as_node, review_list

GATES = ["AuthorizeWithSelectors", "AuthorizeNodeWithSelectors"]


@pytest.mark.behaviour(
    "auth/selector-gates-locked",
    default="1.34",
    needs=["binaries"],
    docs="https://kep.k8s.io/4601",
    breaking=True,
    affects=Gates(tuple(GATES), False),
    remedy="Remove both gates from --feature-gates.",
    apart=True,
)
def test_selector_gates_locked(cluster, observed):
    """The API server MUST refuse to start with AuthorizeWithSelectors or AuthorizeNodeWithSelectors turned off."""
    observed.affected(*(gate_command(f"{gate}=false") for gate in GATES), control=gate_command(f"{GATES[0]}=true"))
    answers = {try_gate(cluster, f"{gate}=false") for gate in GATES}
    if answers == {"accepted"}:
        return observed.absent("both gates can be turned off")
    if answers == {"unknown"}:
        # A locked gate is deleted in the end. The feature itself tells that from a gate that has yet to come.
        review = review_list(cluster, labelSelector={"rawSelector": "a=b"})
        if review.dropped("spec.resourceAttributes.labelSelector"):
            return observed.absent("there are no such gates yet")
        review.require()
        assert [list_as_node(cluster, "pods", selector) for selector in (f"spec.nodeName={NODE}", None)] == [200, 403]
        return observed.present("the gates have been deleted, and the feature is on")
    assert answers == {"locked"}
    return observed.present()
