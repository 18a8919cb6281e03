"""Asks a release's own API server whether it takes a set of feature gates."""

import re
import subprocess
from collections.abc import Mapping, Sequence

from kubematrix.model.errors import InputError, unknown_choice
from kubematrix.model.gates import format_switches
from kubematrix.model.versions import Version


def check_gates(apiserver: Sequence[str], version: Version, gates: Mapping[str, bool]) -> None:
    """`apiserver` is the command that runs kube-apiserver."""
    # An invalid port makes it exit after it has read the gates, before it opens or writes anything.
    trial = _output(
        [*apiserver, f"--feature-gates={format_switches(gates)}", "--secure-port=-1", "--cert-dir=/dev/null"]
    )
    if unknown := re.search(r"unrecognized feature gate: (\w+)", trial):
        listed = re.findall(r"(\w+)=true\|false", _output([*apiserver, "--help"]))
        raise unknown_choice(f"feature gate on {version}:", unknown[1], set(listed) - {"AllAlpha", "AllBeta"})
    if refusal := re.search(r"cannot set feature gate (\w+) to \w+, feature is (locked to \w+|PreAlpha)", trial):
        raise InputError(
            f"on {version} the feature gate {refusal[1]} is {refusal[2]}. Leave it out, or test another version."
        )


def _output(command: Sequence[str]) -> str:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=120)
    return done.stdout + done.stderr
