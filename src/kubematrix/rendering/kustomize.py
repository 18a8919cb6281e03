"""Builds a kustomization, and leads each object back to the file that holds it."""

import json
import os
import re
import tempfile
from dataclasses import replace
from functools import cache
from pathlib import Path

import yaml

from kubematrix.binaries import tools
from kubematrix.manifests import Manifest, Reading, Remark, loaders, read
from kubematrix.manifests.sources import read_text
from kubematrix.rendering.programs import RenderFailed, output_of

VERSION = "5.8.1"
_ORIGIN = "config.kubernetes.io/origin"


def build(folder: Path) -> Reading:
    program = tools.from_conda("kustomize", "kustomize", VERSION)
    with tempfile.TemporaryDirectory() as name:
        # Only a kustomization can ask for origins, and the user's is not ours to edit.
        wrapper = Path(name).resolve()
        around = {"resources": [os.path.relpath(folder.resolve(), wrapper)], "buildMetadata": ["originAnnotations"]}
        (wrapper / "kustomization.yaml").write_text(json.dumps(around))
        try:
            reading = read_text(output_of([program, "build", wrapper]), str(folder))
        except RenderFailed as failure:
            cause = str(failure).rpartition("must resolve to a file': ")[2]
            cause = re.sub(r"(literal sources|env source files).*", r"one of its \1 is faulty", cause)  # it quotes them
            why = f"kustomize can't build it: {cause}. Fix that, or pipe in the output of your own build."
            return Reading(problems=[Remark(str(folder), None, why)])
    written_in = cache(lambda file: read([file]).manifests)

    def placed(built: Manifest) -> Manifest:
        file = _take_origin(built, wrapper) or str(folder)
        candidates = written_in(file) if os.path.isfile(file) else []  # noqa: PTH113
        namesakes = [one for one in candidates if one.kind == built.kind and one.name in built.name]
        written = max(namesakes, key=lambda one: len(one.name), default=Manifest(file, 1, built.body))
        return replace(written, body=built.body, origin=f"the kustomization {folder}")

    reading.manifests = [*map(placed, reading.manifests)]
    return reading


def _take_origin(built: Manifest, wrapper: Path) -> str | None:
    annotations = built.metadata.get("annotations") or {}
    origin = yaml.load(annotations.pop(_ORIGIN, "{}"), loaders.AS_TEXT)
    if not annotations:
        built.metadata.pop("annotations", None)
    path = origin.get("path") or origin.get("configuredIn")
    return os.path.relpath(wrapper / path) if path and not origin.get("repo") else None
