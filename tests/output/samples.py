"""A result of each command, as a page."""

import msgspec

from kubematrix.assess import document as assess
from kubematrix.assess.results import Assessment, Finding, NotChecked
from kubematrix.check import document as check
from kubematrix.check import results
from kubematrix.diff import document as diff
from kubematrix.diff.compare import compare
from kubematrix.model.objects import ObjectRef
from kubematrix.output import writer
from kubematrix.upgrade import document as upgrade
from kubematrix.upgrade.findings import Report
from tests.diff.samples import side
from tests.support.product import ROOT

VERSIONS = [f"1.{minor}.3" for minor in range(25, 35)]
DROPPED = results.Finding("dropped", 12, "spec.hostUsers", "the server drops this field", gate="UserNamespacesSupport")
GONE = results.Finding("not-served", 1, "apiVersion", "it is not served.", "Use batch/v1.", behaviour="api/cron-gone")
DOCS = "https://example.invalid/docs"


def checked():
    """Forty objects on ten versions. The first is not served on the last version, and the second loses a field."""
    faults = {(0, VERSIONS[-1]): [GONE]} | {(1, version): [DROPPED] for version in VERSIONS[:5]}
    objects = [
        results.Entry(
            **{"index": index, "file": f"deploy/shop/part-{index}.yaml", "line": 1, "version": version},
            **{"api_version": "v1", "kind": "Pod", "namespace": "shop", "name": f"part-{index}"},
            verdict=results.worst(one.verdict for one in faults.get((index, version), [])),
            details=faults.get((index, version), []),
        )
        for index in range(40)
        for version in VERSIONS
    ]
    return results.Checked(versions=VERSIONS, objects=objects, notes=["a note"])


def assessed():
    def finding(severity, release, name):
        ref = ObjectRef(kind="CronJob", name=name * 30, file="deploy/jobs.yaml", line=7)
        words = {"message": "it is not served.", "remedy": "Use batch/v1.", "source": "manifest"}
        return Finding(severity=severity, release=release, object=ref, links=(DOCS,), **words)

    findings = [finding("warning", None, "old"), finding("blocker", "1.25", "gone")]
    result = Assessment(route=["1.24.3", "1.25.3"], objects=2, findings=findings, not_checked=[NotChecked("a", "b")])
    result.conclude()
    return result


def compared():
    before = side("1.33.4", flags={"--old": {}, "--kept": {"default": "1"}}, gates={"Kept": {"default": "off"}})
    after = side("1.34.3", flags={"--new": {}, "--kept": {"default": "2"}}, gates={"Kept": {"default": "on"}})
    return compare(before, after)


def rehearsed():
    return msgspec.json.decode((ROOT / "tests/stored/upgrade-format-1.json").read_bytes(), type=Report)


DOCUMENTS = {
    "assess": assess.document(assessed()),
    "check": check.document(checked()),
    "diff": diff.document(compared()),
    "upgrade": upgrade.document(rehearsed()),
}


def pages():
    return {f"{command}.html": writer.render(document, "html") for command, document in DOCUMENTS.items()}
