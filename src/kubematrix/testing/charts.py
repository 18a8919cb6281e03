"""Installs Helm charts."""

import json
import math
import os
import re
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from kubematrix import process
from kubematrix.binaries import tools
from kubematrix.client.streams import Output
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import ClusterError, InputError
from kubematrix.testing.objects import Context

_OTHER_CLUSTERS = ("HELM_KUBE", "HELM_NAMESPACE", "HELM_DRIVER")
_LATE = re.compile(r"context deadline exceeded|timed out waiting")
_NO_CHART = re.compile(r"repo \S+ not found|path \S+ not found|non-absolute URLs|Chart\.yaml file is missing")


def release_name(chart: str) -> str:
    """The chart's own, as far as its path or reference tells."""
    last = Path(chart).resolve().name.lower().removesuffix(".tgz").partition(":")[0]
    return "-".join(re.findall("[a-z0-9]+", re.sub(r"-v?\d+\.\d+.*", "", last)))[:53].strip("-") or "chart"


def install(
    context: Context,
    namespace: str,
    name: str,
    chart: str,
    values: Sequence[Mapping[str, Any] | Path],
    flags: Sequence[str],
    seconds: float,
) -> None:
    """Installs or upgrades the release. One that is new is uninstalled when the test ends."""

    def helm(*arguments: str) -> Output:
        return _helm(context, namespace, arguments, seconds)

    def uninstall() -> None:
        if _is_installed(context, namespace, name) and not (done := helm("uninstall", "--", name)).ok:
            raise ClusterError(f"the release {name} could not be uninstalled: {done.stderr.strip()}")

    with tempfile.TemporaryDirectory() as folder:
        files = [_values_file(one, Path(folder, f"{number}.json")) for number, one in enumerate(values)]
        if not (context.outlives_closers or _is_installed(context, namespace, name)):
            context.closers.callback(uninstall)
        options = [*flags, f"--timeout={math.ceil(scaled(seconds))}s", *(f"--values={file}" for file in files)]
        done = helm("upgrade", "--install", *options, "--", name, chart)
    context.api.note("command", f"helm upgrade --install {name} {chart} -> {done.status}", done.stdout + done.stderr)
    if not done.ok:
        said = " ".join((done.stderr.partition("Error: ")[2] or done.stderr).split())
        if _NO_CHART.search(said):
            raise InputError(f"there is no chart {chart}: {said}. Name a folder, an archive or a reference.")
        raise (WaitExpired if _LATE.search(said) else AssertionError)(f"helm can't install {chart}: {said}")


def _is_installed(context: Context, namespace: str, name: str) -> bool:
    params = {"labelSelector": f"owner=helm,name={name}", "limit": 1}
    return bool(context.api.quiet.get(f"/api/v1/namespaces/{namespace}/secrets", params=params).body.get("items"))


def _values_file(values: Mapping[str, Any] | Path, file: Path) -> str:
    """Quoted, as helm would split the path at a comma."""
    if not isinstance(values, Path):
        try:
            file.write_text(json.dumps(dict(values)), encoding="utf-8")
        except (TypeError, ValueError) as error:
            raise InputError(f"a chart's values must fit into JSON: {error}") from None
    elif not (file := values).is_file():
        raise InputError(f"there is no values file {values}. Check the path.")
    return '"{}"'.format(str(file.absolute()).replace('"', '""'))


def _helm(context: Context, namespace: str, arguments: Sequence[str], seconds: float) -> Output:
    """With the user's repositories and logins, but none of the settings that would lead to another cluster."""
    env = {name: value for name, value in os.environ.items() if not name.startswith(_OTHER_CLUSTERS)}
    env["KUBE_FEATURE_WatchListClient"] = "false"  # old servers ignore that kind of watch, and helm would wait for good
    command = [str(tools.helm()), f"--kubeconfig={context.running.access.kubeconfig}", f"--namespace={namespace}"]
    with tempfile.TemporaryDirectory() as cache:
        # helm's own deadline is for each of its steps: the hooks before, the objects, and the hooks after.
        done = process.run([*command, *arguments], env=env | {"KUBECACHEDIR": cache}, seconds=scaled(3 * seconds + 60))
    return Output(done.returncode, done.stdout, done.stderr)
