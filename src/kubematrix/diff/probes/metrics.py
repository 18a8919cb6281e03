"""The API server's metrics, and the feature gates that they show."""

import mmap
import re
from pathlib import Path

from kubematrix.client.metrics import GATES, metric_samples
from kubematrix.diff.model import Facts
from kubematrix.diff.probes.scan import Scan

_HELP = re.compile(
    r"^# HELP (\S+) (?:\[(\w+)\] )?(?:\(Deprecated since ([^)]+)\) )?(.*)\n# TYPE \1 (\w+)", re.MULTILINE
)


def probe(survey: Scan) -> dict[str, str]:
    """Returns each metric's help text."""
    with survey.or_gap("metrics", "gates"):
        reply = survey.api.get("/metrics", headers={"Accept": "text/plain"}, seconds=120)
        reply.require()
        if gates := gates_in(reply.text):
            survey.facts("gates").update(gates)
        else:
            survey.gap("gates", "", "its metrics don't show them, as they do from 1.26")
        facts, helps = metrics_in(reply.text)
        survey.facts("metrics").update(facts)
        return helps
    return {}


def gates_in(text: str) -> Facts:
    return {
        one.labels["name"]: {"stage": one.labels["stage"].lower() or "stable", "state": "on" if one.value else "off"}
        for one in metric_samples(text, GATES)
        if one.labels["name"] not in ("AllAlpha", "AllBeta")
    }


def metrics_in(text: str) -> tuple[Facts, dict[str, str]]:
    facts, helps = {}, {}
    for name, stability, deprecated, help, kind in _HELP.findall(text):
        aspects = {"type": kind, "stability": stability.lower(), "deprecated since": deprecated}
        facts[name], helps[name] = {aspect: value for aspect, value in aspects.items() if value}, help
    return facts, helps


def idle_metrics(apiserver: Path, shown: dict[str, str], others: dict[str, str]) -> list[str]:
    """Those of another server's metrics that this one has, but has not shown. Both are given as help texts by name.

    Many metrics appear only once they are used, which is a matter of timing. But the help text is in the program.
    """
    with apiserver.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as program:

        def has(name: str, help: str) -> bool:
            namesakes = {other for other, text in shown.items() if text == help}
            if not help or namesakes - others.keys():  # it was renamed
                return False
            # A successor may share its text. A name is put together as the program runs, but its end is there.
            signs = [help.replace(r"\n", "\n").replace("\\\\", "\\")]
            signs += ["_".join(name.split("_")[-2:])] * bool(namesakes)
            return all(program.find(sign.encode()) >= 0 for sign in signs)

        return [name for name, help in others.items() if name not in shown and has(name, help)]
