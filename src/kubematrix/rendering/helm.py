"""Renders charts against a server, so that each sees that server's version and APIs."""

import base64
import json
import os
import re
import sys
import tempfile
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from kubematrix.binaries import tools
from kubematrix.manifests import Manifest, Reading, Remark, read
from kubematrix.manifests.sources import read_text
from kubematrix.rendering.programs import RenderFailed, output_of

VERSION = tools.HELM_VERSION
CHART = "the chart "
"""How the origin of a chart's object begins."""
_TEMPLATE = "postrenderer.helm.sh/postrender-filename"
# Without a server, helm claims every API that it was built with. With one, it prints nothing once a kind is unserved.
# So this post-renderer hides the objects from it, within a ConfigMap.
_WRAP = """import base64, json, sys
data = {"objects": base64.b64encode(sys.stdin.buffer.read()).decode()}
print(json.dumps({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "kubematrix-chart"}, "data": data}))"""
_PLUGIN = {
    **{"apiVersion": "v1", "type": "postrenderer/v1", "name": "wrap", "version": "1.0.0", "runtime": "subprocess"},
    "runtimeConfig": {"platformCommand": [{"command": sys.executable, "args": ["-ISc", _WRAP]}]},
}


@dataclass(frozen=True)
class Charts:
    paths: Sequence[Path] = ()
    values: Sequence[Path] = ()
    """Files that apply to every chart."""
    prepare: Callable[[Manifest], Manifest] = lambda manifest: manifest

    def render(self, namespace: str, connection: Sequence[str]) -> Reading:
        """`connection` are helm's flags for the server."""
        reading = Reading()
        for chart in self.paths:
            try:
                reading.manifests += map(self.prepare, [*_crds(chart), *self._objects(chart, namespace, connection)])
            except RenderFailed as failure:
                if "requires kubeVersion" in str(failure):
                    reading.refusals.append(Remark(str(chart), 1, f"the {failure}"))
                else:
                    remedy = (
                        "Run `helm dependency build`" if "dependenc" in str(failure) else "Fix that, or add --values"
                    )
                    reading.problems.append(Remark(str(chart), None, f"helm can't render it: {failure}. {remedy}."))
        return reading

    def _objects(self, chart: Path, namespace: str, connection: Sequence[str]) -> Iterator[Manifest]:
        arguments = ["template", _release_name(chart), str(chart.resolve()), f"--namespace={namespace}", *connection]
        arguments += ["--dry-run=server", "--disable-openapi-validation", "--post-renderer=wrap"]
        for wrapper in _parsed(_helm(*arguments, *(f"--values={_as_csv(path.absolute())}" for path in self.values))):
            for rendered in _parsed(base64.b64decode(wrapper.body["data"]["objects"]).decode(errors="replace")):
                yield _placed(rendered, chart / _take_template(rendered).partition("/")[2], chart)


NO_CHARTS = Charts()


def _helm(*arguments: str) -> str:
    """With none of the user's plugins, caches or settings."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "plugins/wrap").mkdir(parents=True)
        Path(folder, "plugins/wrap/plugin.yaml").write_text(json.dumps(_PLUGIN))
        env = {name: value for name, value in os.environ.items() if not name.startswith("HELM_")}
        env |= dict.fromkeys(("HELM_CACHE_HOME", "HELM_CONFIG_HOME", "HELM_DATA_HOME", "KUBECACHEDIR"), folder)
        return output_of([tools.from_conda("kubernetes-helm", "helm", VERSION), *arguments], env)


def _crds(chart: Path) -> Iterator[Manifest]:
    """Those of the folder crds, which are no templates."""
    written = {one.name: one for one in read([chart / "crds"]).manifests}
    for crd in _parsed(_helm("show", "crds", str(chart.resolve()))):
        yield replace(written.get(crd.name) or _placed(crd, chart, chart), origin=f"{CHART}{chart}")


def _release_name(chart: Path) -> str:
    words = re.findall("[a-z0-9]+", chart.resolve().name.lower().removesuffix(".tgz"))
    return "-".join(words)[:30].strip("-") or "chart"


def _as_csv(path: Path) -> str:
    """helm would split it at a comma."""
    return '"{}"'.format(str(path).replace('"', '""'))


def _parsed(text: str) -> list[Manifest]:
    reading = read_text(text, "")
    if reading.problems:
        raise RenderFailed(f"in its output, {reading.problems[0].message.rstrip('.')}")
    return reading.manifests


def _take_template(rendered: Manifest) -> str:
    annotations = rendered.metadata.get("annotations") or {}
    template = str(annotations.pop(_TEMPLATE, ""))
    if not annotations:
        rendered.metadata.pop("annotations", None)
    return template


def _placed(rendered: Manifest, file: Path, chart: Path) -> Manifest:
    """The lines of the output are not the template's, so all that is known is where the template names the kind."""
    lines = file.read_text(errors="replace").splitlines() if file.is_file() and file != chart else []
    kind = re.compile(rf"kind: *[\"']?{re.escape(rendered.kind)}\b")
    line = next((number for number, text in enumerate(lines, 1) if kind.match(text)), 1)
    return replace(rendered, file=str(file), line=line, lines=None, repeated_keys=(), origin=f"{CHART}{chart}")
