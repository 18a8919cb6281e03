"""Reads the text of a component's /metrics."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from prometheus_client.samples import Sample

GATES = "kubernetes_feature_enabled"


def metric_samples(text: str, name: str) -> list["Sample"]:
    """The series of this exact name, each with `labels` and `value`."""
    from prometheus_client.parser import text_string_to_metric_families

    # Parsing an API server's whole page takes half a second.
    lines = "".join(re.findall(rf"^{re.escape(name)}[{{ ].*\n?", text, re.MULTILINE))
    return [sample for family in text_string_to_metric_families(lines) for sample in family.samples]


def feature_gates(text: str) -> dict[str, bool]:
    """Whether each gate is on. Empty before 1.26."""
    return {sample.labels["name"]: bool(sample.value) for sample in metric_samples(text, GATES)}
