"""Asks a release's own API server whether it takes a set of feature gates, and serves what they guard."""

import re
from collections.abc import Mapping, Sequence

from kubematrix import process
from kubematrix.client.api import Api
from kubematrix.model.errors import ClusterError, InputError, unknown_choice
from kubematrix.model.gates import format_switches, gated_apis
from kubematrix.model.spec import Spec
from kubematrix.model.versions import Version

_REFUSAL = re.compile(r"cannot set feature gate (\w+) to \w+, feature is (locked to \w+|PreAlpha)")
_UNMET = re.compile(r"(\w+) is enabled, but depends on features that are disabled: \[([\w ]+)\]")


class GatesMissing(InputError):
    """From 1.35, a gate can be on only while those that it depends on are."""

    def __init__(self, message: str, further: dict[str, bool]) -> None:
        super().__init__(message)
        self.further = further
        """With these as well, the server takes the gates."""


def check_gates(apiserver: Sequence[str], version: Version, gates: Mapping[str, bool]) -> None:
    """`apiserver` is the command that runs kube-apiserver."""
    trial = _trial(apiserver, gates)
    if unknown := re.search(r"unrecognized feature gate: (\w+)", trial):
        listed = re.findall(r"(\w+)=true\|false", _output([*apiserver, "--help"]))
        raise unknown_choice(f"feature gate on {version}:", unknown[1], set(listed) - {"AllAlpha", "AllBeta"})
    if refusal := _REFUSAL.search(trial):
        raise InputError(
            f"on {version} the feature gate {refusal[1]} is {refusal[2]}. Leave it out, or test another version."
        )
    if _UNMET.search(trial):
        raise _unmet_dependencies(apiserver, version, gates, trial)


def check_served(api: Api, spec: Spec) -> None:
    """Without its API, a gate that is on would look like a behaviour that is absent."""
    for gate, group in gated_apis(spec.setup.gates, spec.version).items():
        if spec.setup.runtime_config.get(group, True) and not (reply := api.quiet.get(f"/apis/{group}")).ok:
            raise ClusterError(
                f"the feature gate {gate} needs {group}, for which the API server answers {reply.status}. "
                "Leave the gate out. If you give the API server a runtime-config of your own, add that group to it."
            )


def _unmet_dependencies(
    apiserver: Sequence[str], version: Version, gates: Mapping[str, bool], trial: str
) -> InputError:
    """The server names only direct dependencies, so it is asked again until it is content."""
    settled, reasons = dict(gates), []
    while unmet := sorted({(gate, need) for gate, needs in _UNMET.findall(trial) for need in needs.split()}):
        before = dict(settled)
        for gate, need in unmet:
            reasons.append(f"{gate} depends on {need}")
            if before.get(need) is False:
                settled.setdefault(gate, False)
            else:
                settled.setdefault(need, True)
        why = f"on {version} the feature gate {', '.join(dict.fromkeys(reasons))}"
        if settled == before:
            return InputError(f"{why}, so {format_switches(gates)} contradict each other. Leave one out.")
        trial = _trial(apiserver, settled)
        if refusal := _REFUSAL.search(trial):
            return InputError(f"{why}, and {refusal[1]} is {refusal[2]}. Leave those out, or test another version.")
    further = {gate: value for gate, value in settled.items() if gate not in gates}
    return GatesMissing(f"{why}. Set these as well: {format_switches(further)}", further)


def _trial(apiserver: Sequence[str], gates: Mapping[str, bool]) -> str:
    # An invalid port makes it exit after it has read the gates, before it opens or writes anything.
    return _output(
        [*apiserver, f"--feature-gates={format_switches(gates)}", "--secure-port=-1", "--cert-dir=/dev/null"]
    )


def _output(command: Sequence[str]) -> str:
    done = process.run(command, seconds=120)
    return done.stdout + done.stderr
