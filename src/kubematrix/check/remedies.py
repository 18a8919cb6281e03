"""What to do about a finding for which neither the server nor a behaviour has better advice."""

import re

from kubematrix.check.replies import UNKNOWN_FIELD
from kubematrix.check.results import Finding

REMOVAL = re.compile(r"unavailable in v(1\.\d+)\+")
REPEATED_KEY = "this key is repeated"
_HEED_THE_WARNING = (
    "Replace or remove what the warning names. It may have no effect, or stop working in a later release."
)


def remedy_of(fault: Finding) -> str:
    if fault.remedy:
        return fault.remedy
    if fault.about in ("pods", "claims"):
        return "Change the template, or the rule of its namespace that the message names."
    if fault.about == "crd":
        return "Add its CRD to the paths, or check on a cluster that has it."
    if fault.verdict == "not-served":
        return "Correct its apiVersion or its kind, or remove the object from its source."
    if fault.message.startswith(UNKNOWN_FIELD):
        return "Correct the field's name or indentation. If both are right, this version lacks the field: remove it."
    if fault.verdict == "dropped":
        return "Remove the field, or turn on its feature gate. In a custom resource, add it to the CRD's schema."
    if fault.verdict == "rejected":
        return "Correct the field in the object's source." if fault.field else "Change the object as the server says."
    if fault.message.startswith(REPEATED_KEY):
        return "Keep one of the two keys."
    removal = REMOVAL.search(fault.message) if fault.field == "apiVersion" else None
    return f"Move to the newer API before {removal[1]}." if removal else _HEED_THE_WARNING
