"""What the summary says of many failures."""

import pytest

from kubematrix.model.behaviours import Behaviour
from kubematrix.report import terminal
from kubematrix.report.causes import common_causes
from tests.report.samples import run_of

ROWS = {
    **{f"a/dns-{n}": ("dns", "kubelet-api") for n in range(3)},
    **{f"a/exec-{n}": ("kubelet-api",) for n in range(4)},
    **{f"a/quota-{n}": ("quotas",) for n in range(2)},
    **{f"a/plain-{n}": () for n in range(2)},
}


def causes(*broken, word="fail"):
    words = {id: word if id.startswith(tuple(f"a/{one}" for one in broken)) else "present" for id in ROWS}
    rows = [Behaviour(id=id, uses=uses, needs=("node",) * ("kubelet-api" in uses)) for id, uses in ROWS.items()]
    rows += [Behaviour(id="a/pod", needs=("multi-node",))]
    return run_of({"1.34.3": words | {"a/pod": "present"}, "1.33.6": dict.fromkeys(ROWS, "present")}, behaviours=rows)


@pytest.mark.parametrize("word", ["fail", "error"])
def test_the_narrowest_part_that_explains_all_is_named(word):
    assert "1.34.3 on native: all 3 that did not pass need DNS (none that needs it passed)" in terminal.render(
        causes("dns", word=word)
    )


def test_a_wider_part_hides_those_that_stand_on_it():
    (cause,) = common_causes(causes("dns", "exec"))
    assert "kubelets" in cause.part and len(cause.behaviours) == 7


def test_two_broken_parts_are_both_named():
    found = common_causes(causes("dns", "quota", "plain-0"))
    assert [(cause.part, len(cause.behaviours), cause.red) for cause in found] == [
        ("DNS", 3, 6),
        ("quotas or limit ranges", 2, 6),
    ]


@pytest.mark.parametrize("broken", [("dns-0",), ("plain",), ("exec-0", "exec-1"), ("nothing",)])
def test_no_part_is_blamed_for_one_failure_or_where_most_of_its_users_pass(broken):
    assert common_causes(causes(*broken)) == []
