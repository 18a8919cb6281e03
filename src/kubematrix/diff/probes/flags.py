"""Flags, feature gates and admission plugins, from the release's own programs."""

import re
import subprocess
from pathlib import Path

from kubematrix import process
from kubematrix.diff.model import HIDDEN, Facts
from kubematrix.diff.probes.scan import Scan
from kubematrix.model.errors import Unavailable

PROGRAMS = ("kube-apiserver", "kube-controller-manager", "kube-scheduler", "kubelet", "kube-proxy")
# Deprecating a flag hides it from --help, except in the kubelet. At --v=1 a program logs every flag that it has, and
# these settings then fail its validation, before it opens, writes or connects to anything.
_INVALID = {
    **dict.fromkeys(PROGRAMS[:3], ("--secure-port=-1", "--cert-dir=/dev/null")),
    "kube-proxy": ("--config-sync-period=-1s", "--kubeconfig=/dev/null/none"),
}
_LOGGED = re.compile(r"\] FLAG: (--[\w.-]+)=")
_FLAG = re.compile(r"^(?: {2}-\w, | {6})(--[\w.-]+)(?: \S+)*(?: {2,}(.*))?$")
_DEFAULT = re.compile(r"\(default (\"[^\"]*\"|\[.*\]|[^\s()]+)\)$")
_GATE = re.compile(r"(\w+)=true\|false \((\w+) - default=(true|false)\)")


def probe(survey: Scan) -> None:
    with survey.or_gap("flags", "listed-gates", "admission"):
        text = _help(survey.cluster.program(PROGRAMS[0]))
        survey.facts("listed-gates").update(gates_in(text))
        survey.facts("admission").update(plugins_in(text))
        for name in PROGRAMS:
            with survey.or_gap("flags", prefix=f"{name} "):
                survey.facts("flags").update(all_flags(name, survey.cluster.program(name)))
        survey.snapshot.hidden_flags_checked = True


def all_flags(name: str, program: Path) -> Facts:
    listed = flags_in(name, _help(program))
    if name not in _INVALID:
        return listed
    logged = _LOGGED.findall(_output(program, "--v=1", *_INVALID[name]))
    if not logged:
        raise Unavailable(f"{name} doesn't log its flags, so a hidden one can't be told from a removed one")
    return {f"{name} {flag}": dict(HIDDEN) for flag in logged} | listed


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
    text = _output(program, "--help")
    if not _usages(text):
        raise Unavailable(f"{program.name} --help lists no flags")
    return text


def _output(program: Path, *arguments: str) -> str:
    try:
        done = process.run([program, *arguments], seconds=120)
    except (OSError, subprocess.TimeoutExpired) as error:
        raise Unavailable(f"{program.name} {arguments[0]} failed: {error}") from None
    return done.stdout + done.stderr
