"""What the server fills in: the least that it accepts of each common kind, sent as a dry run."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from kubematrix.client.deprecation import LEAVES_A_TRACE
from kubematrix.client.discovery import Discovery
from kubematrix.client.waiting import poll
from kubematrix.diff.model import NOT_SHOWN
from kubematrix.diff.probes.scan import SETTLE_SECONDS, Scan
from kubematrix.model.errors import NotRun

_SAMPLES = Path(__file__).with_name("samples.yaml")
_NAME = "kubematrix-diff"
# These differ from object to object, not from release to release.
_ALLOCATED = re.compile(r"(^|\.)(creationTimestamp|managedFields|resourceVersion|selfLink|clusterIPs?)($|[.\[])")
_MAY_BE_DEPRECATED = re.compile(r"v\d+(alpha|beta)\d+ |^v1 Endpoints$")
_UID_OR_TIME = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ")


def probe(survey: Scan) -> None:
    with survey.or_gap("defaults"):
        if survey.fresh:
            _make_service_account(survey)
        discovery, facts = Discovery(survey.api), survey.facts("defaults")
        for sample in yaml.safe_load(_SAMPLES.read_text(encoding="utf-8"))["samples"]:
            for api in sample.pop("apiVersions"):
                subject = f"{api} {sample['kind']}"
                with survey.or_gap("defaults", prefix=subject):
                    if resource := discovery.find(f"{api}/{sample['kind']}"):
                        if _MAY_BE_DEPRECATED.search(subject) and not survey.may_call_deprecated:
                            raise NotRun(LEAVES_A_TRACE)
                        sent = {"apiVersion": api, "metadata": {"name": _NAME}} | sample
                        stored = survey.settled("POST", f"{resource.path('default')}?dryRun=All", sent).require()
                        facts[subject] = {p: survey.api.recorder.scrub(v) for p, v in _filled_in(sent, stored, survey)}


def _filled_in(sent: Any, stored: Any, survey: Scan) -> Iterator[tuple[str, str]]:
    given = dict(leaves(sent))
    for path, value in leaves(stored):
        if given.get(path) != value and not _ALLOCATED.search(path):
            # On someone's own cluster, a webhook may inject credentials. They go into variables or annotations.
            private = not survey.fresh and re.search(r"\.env\[\d+\]\.value$|\.(args|command)$|annotations\.", path)
            yield path, NOT_SHOWN if private else _UID_OR_TIME.sub("(generated)", value)


def leaves(value: Any, path: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict) and value:
        for key, item in value.items():
            yield from leaves(item, f"{path}.{key}" if path else key)
    elif isinstance(value, list) and any(isinstance(item, dict) for item in value):
        for index, item in enumerate(value):
            yield from leaves(item, f"{path}[{index}]")
    elif value is not None and value != {}:
        yield path, json.dumps(value)


def _make_service_account(survey: Scan) -> None:
    """A pod needs it, and with no controller manager nobody else makes it. This is our own cluster."""
    poll(
        "the default namespace",
        lambda: survey.api.request(
            "POST", "/api/v1/namespaces/default/serviceaccounts", {"metadata": {"name": "default"}}
        ),
        lambda reply: reply.ok or reply.status == 409,
        seconds=SETTLE_SECONDS,
    )
