import msgspec
import pytest

from kubematrix.model.affects import ApiVersion, Field, Flags, Gates, ObjectsWith, PodsWith, disproof
from kubematrix.model.behaviours import Behaviour
from kubematrix.model.errors import InputError

TEMPLATE = {
    "metadata": {"annotations": {"seccomp.example/main": "x"}},
    "spec": {
        "hostUsers": False,
        "volumes": [{"name": "a"}, {"gitRepo": {}}, "garbled"],
        "containers": [{"command": ["/bin/kubelet", "--max_pods", "5"], "args": ["--feature-gates=A=true, B=False"]}],
    },
}
CRON_JOB = {"apiVersion": "batch/v1", "kind": "CronJob", "spec": {"jobTemplate": {"spec": {"template": TEMPLATE}}}}
RULES = {
    PodsWith("volumes[].gitRepo"): True,
    PodsWith("volumes[].rbd"): False,
    PodsWith("volumes.gitRepo"): False,
    PodsWith("hostUsers", "false"): True,
    PodsWith("hostUsers", "fals"): False,
    PodsWith('metadata.annotations."seccomp.example/*"'): True,
    PodsWith('metadata.annotations."seccompXexample/main"'): False,
    PodsWith("hostUsers", also=Field("hostPID")): False,
    PodsWith("hostUsers", unless=Field("volumes[].name", "a")): False,
    ObjectsWith("spec.*.spec", kind="Job|CronJob"): True,
    ObjectsWith("spec", kind="Job"): False,
    ApiVersion("batch/v1", ("CronJob",)): True,
    ApiVersion("batch/v1beta1", ("CronJob",)): False,
    Flags("kubelet", ("max-pods",), "5"): True,
    Flags("kubelet", ("max-pods",), "6"): False,
    Flags("kube-proxy", ("max-pods",)): False,
    Gates(("B",), False): True,
    Gates(("A",), False): False,
}


@pytest.mark.parametrize(("rule", "matches"), RULES.items(), ids=str)
def test_rules_reach_into_any_template(rule, matches):
    assert rule.matches(CRON_JOB) is matches
    assert not any(map(rule.matches, [{}, [], {"kind": "Pod", "spec": {"containers": [None]}}]))


def test_gates_are_found_in_a_configuration_too():
    assert Gates(("A",), True).matches({"kind": "KubeletConfiguration", "featureGates": {"A": True}})
    assert not Gates(("A",)).matches(["csi-provisioner", "--feature-gates=A=true"])


def test_rules_are_stored_with_their_behaviour():
    row = Behaviour(id="a/b", affects=tuple(RULES))
    assert msgspec.json.decode(msgspec.json.encode(row), type=Behaviour) == row


def test_a_rule_must_match_what_showed_the_change_and_not_the_control():
    rule, plain = PodsWith("volumes[].gitRepo"), {"spec": {"containers": []}}
    assert disproof([rule], [CRON_JOB], [plain]) is None
    assert "matches nothing" in disproof([rule], [], [plain])
    assert "matches nothing" in disproof([rule, PodsWith("hostPID")], [CRON_JOB], [plain])
    assert "control too" in disproof([rule], [CRON_JOB], [CRON_JOB])
    assert "misses something" in disproof([rule], [CRON_JOB, plain], [])


@pytest.mark.parametrize("arguments", [["a..b"], ["a[0]"], ["a", "("]])
def test_a_garbled_rule_is_refused(arguments):
    with pytest.raises(InputError):
        PodsWith(*arguments)
