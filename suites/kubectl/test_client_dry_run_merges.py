import json

import pytest

from .output import printed


@pytest.mark.behaviour("kubectl/client-dry-run-merges", default="1.36", needs="binaries")
def test_client_dry_run_merges(namespace, observed, kubectl):
    """A client-side dry run of `kubectl apply` MUST print the object with the change, and store nothing."""
    dry_run = "--dry-run=client" if "--dry-run='none'" in kubectl("apply", "--help").stdout else "--dry-run"

    def apply(value, *flags):
        manifest = {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "a"}, "data": {"a": value}}
        return printed(kubectl("apply", "--validate=false", "-f-", "-o=json", *flags, stdin=json.dumps(manifest)))[
            "data"
        ]["a"]

    assert apply("1") == "1"
    shown = apply("2", dry_run)
    assert namespace.get("ConfigMap", "a")["data"] == {"a": "1"}
    if shown == "1":
        return observed.absent("it prints the stored object")
    assert shown == "2"
    return observed.present()
