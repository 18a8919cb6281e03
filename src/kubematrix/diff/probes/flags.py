"""Flags, feature gates and admission plugins, from the help of the release's own programs."""

import re
import subprocess
from pathlib import Path

from kubematrix.diff.model import Facts
from kubematrix.diff.probes.survey import Survey
from kubematrix.model.errors import Unavailable

PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy")
_FLAG = re.compile(r"^(?: {2}-\w, | {6})(--[\w.-]+)(?: \S+)*(?: {2,}(.*))?$")
_DEFAULT = re.compile(r"\(default (\"[^\"]*\"|\[.*\]|[^\s()]+)\)$")
_GATE = re.compile(r"(\w+)=true\|false \((\w+) - default=(true|false)\)")


def probe(survey: Survey) -> None:
    with survey.or_gap("flags", "listed-gates", "admission"):
        text = _help(survey.cluster.program(PROGRAMS[0]))
        survey.facts("flags").update(flags_in(PROGRAMS[0], text))
        survey.facts("listed-gates").update(gates_in(text))
        survey.facts("admission").update(plugins_in(text))
        for name in PROGRAMS[1:]:
            with survey.or_gap("flags", prefix=f"{name} "):
                survey.facts("flags").update(flags_in(name, _help(survey.cluster.program(name))))


def flags_in(program: str, text: str) -> Facts:
    flags: Facts = {}
    for name, usage in _usages(text).items():
        usage, deprecated, _ = usage.partition("(DEPRECATED:")
        flags[f"{program} {name}"] = aspects = {}
        if default := _DEFAULT.search(usage.strip()):
            aspects["default"] = default[1]
        if deprecated or re.match(r"DEPRECATED|Deprecated", usage):
            aspects["deprecated"] = "yes"
    return flags


def gates_in(text: str) -> Facts:
    return {
        name: {"stage": stage.lower(), "default": "on" if default == "true" else "off"}
        for name, stage, default in _GATE.findall(text)
        if name not in ("AllAlpha", "AllBeta")
    }


def plugins_in(text: str) -> Facts:
    usage = _usages(text).get("--enable-admission-plugins", "")
    lists = re.search(r"enabled ones \((.*?)\).*admission plugins: (.*?)\.", usage)
    enabled, known = (group.split(", ") for group in lists.groups()) if lists else ([], [])
    return {name: {"default": "on" if name in enabled else "off"} for name in known}


def _usages(text: str) -> dict[str, str]:
    """Each flag's text, with its further lines."""
    usages: dict[str, str] = {}
    name = None
    for line in text.splitlines():
        if flag := _FLAG.match(line):
            name = flag[1]
            usages[name] = flag[2] or ""
        elif line[:1].strip():  # a heading
            name = None
        elif name and line.strip():
            usages[name] += f" {line.strip()}"
    return usages


def _help(program: Path) -> str:
    try:
        done = subprocess.run([program, "--help"], stdin=subprocess.DEVNULL, capture_output=True, timeout=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"{program.name} --help failed: {error}") from None
    text = (done.stdout + done.stderr).decode(errors="replace")
    if not _usages(text):
        raise Unavailable(f"{program.name} --help lists no flags")
    return text
