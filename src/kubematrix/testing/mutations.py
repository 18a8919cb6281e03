"""Mutations: ways to break a native cluster on purpose, to show that a test can fail.

An area's `mutations.py` lists them as `MUTATIONS`, and gives the reason for having none in `NO_MUTATION`.
"""

import json
import shlex
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

__all__ = ["Mutation", "beforehand", "meanwhile", "misreads", "rewrites", "schedules_with", "sets", "together"]


@dataclass(frozen=True, eq=False)
class Mutation:
    """It must leave the cluster able to start and to run a plain pod, or its tests give `error` and not `fail`."""

    what: str
    """What is wrong with the cluster: it ends the sentence "the behaviour fails when ..."."""
    symptoms: Mapping[str, str]
    """By behaviour: a pattern for the reason of its failure."""
    flags: tuple[str, ...] = ()
    """As for --k8s-component-flag. The values of one flag are joined with commas."""
    before: Mapping[str, str] = field(default_factory=dict)
    """By program: shell commands that run before it. They may change its arguments, or run it as `$real`."""
    version: str | None = None
    """The version that it is written for, where that is not the newest."""
    options: tuple[str, ...] = ()
    """Options for the healthy run and the broken one alike, such as --k8s-feature-gates."""
    shared: bool | str = False
    """Mutations with the same value disturb none of each other's tests, and break one cluster. Others get one each."""
    spares: tuple[str, ...] = ()
    """Behaviours that must still pass, which shows that the failures point at the right part."""


def misreads(program: str, edit: str, flag: str = "--config") -> dict[str, str]:
    """For `before`: the program finds the file that its flag names changed by this sed script."""
    # Some tests run a program with no PATH.
    return {
        program: f"""for word; do case "$last $word" in "{flag} "* | *" {flag}="*)
            PATH=/usr/bin:/bin sed -i {shlex.quote(edit)} "${{word#{flag}=}}"
        esac; last=$word; done"""
    }


def schedules_with(plugins: Mapping[str, Any]) -> dict[str, str]:
    """For `before`: the cluster's scheduler gets these plugins. A test's own has no --kubeconfig, and is left alone."""
    config = {
        "apiVersion": "kubescheduler.config.k8s.io/v1",
        "kind": "KubeSchedulerConfiguration",
        "clientConnection": {"kubeconfig": "%s"},
        "profiles": [{"plugins": plugins}],
    }
    return {
        "kube-scheduler": f"""for word; do case $word in --kubeconfig=*)
            printf {shlex.quote(json.dumps(config))} "${{word#*=}}" >"$HOME/scheduler.json"
            set -- "$@" "--config=$HOME/scheduler.json"
        esac; done"""
    }


def together(*changes: Mapping[str, str]) -> dict[str, str]:
    """For `before`: several of these at once."""
    programs = {program for change in changes for program in change}
    return {program: "\n".join(change.get(program, "") for change in changes) for program in programs}


def beforehand(script: str) -> dict[str, str]:
    """For `before`: a script that runs before the controllers start, with `kubectl` as the cluster's administrator."""
    return {
        "kube-controller-manager": f"""case "$*" in *--kubeconfig=*) (
            PATH=/usr/bin:/bin
            kubectl() {{ "${{0%/*}}/kubectl" --kubeconfig="$HOME/kubeconfig" --server=https://127.0.0.1:6443 "$@"; }}
            {script}
        ) esac"""
    }


def meanwhile(script: str) -> dict[str, str]:
    """As `beforehand`, for a script that runs beside the control plane until it ends."""
    return beforehand(f"({script}) &")


def rewrites(resource: str, when: str, patch: str) -> dict[str, str]:
    """For `before`, on 1.34 or 1.35: new objects, as "pods" or "jobs.batch", get a JSON patch. Both others are CEL."""
    name = f"broken-{zlib.crc32((when + patch).encode())}"
    head = {"apiVersion": "admissionregistration.k8s.io/v1beta1", "metadata": {"name": name}}
    plural, _, group = resource.partition(".")
    rule = {"apiGroups": [group], "apiVersions": ["v1"], "operations": ["CREATE"], "resources": [plural]}
    policy = {
        "matchConstraints": {"resourceRules": [rule]},
        "matchConditions": [{"name": "when", "expression": when}],
        "mutations": [{"patchType": "JSONPatch", "jsonPatch": {"expression": patch}}],
        "reinvocationPolicy": "Never",
    }
    items = [
        head | {"kind": "MutatingAdmissionPolicy", "spec": policy},
        head | {"kind": "MutatingAdmissionPolicyBinding", "spec": {"policyName": name}},
    ]
    manifest = shlex.quote(json.dumps({"apiVersion": "v1", "kind": "List", "items": items}))
    serves = "--feature-gates=MutatingAdmissionPolicy=true --runtime-config=admissionregistration.k8s.io/v1beta1=true"
    # The API server reads its policies once a second.
    creates = beforehand(f"printf %s {manifest} | kubectl create --validate=false -f - && sleep 2")
    return {"kube-apiserver": f'set -- "$@" {serves}'} | creates


def sets(path: str, value: str) -> str:
    """For `rewrites`: the patch that puts this CEL value at this JSON pointer."""
    return f'[JSONPatch{{op: "add", path: "{path}", value: {value}}}]'
