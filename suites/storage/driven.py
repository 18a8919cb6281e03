"""Pods on volumes of the test's CSI driver."""

import json
from contextlib import contextmanager

from kubematrix.parts.csi_driver import csi_driver
from kubematrix.parts.csi_sidecars import csi_sidecars

from .volumes import claim_of, mounting_claim, wait_bound

NEEDS = ["controllers", "node", "machines", "cluster-changes"]
TOKENS = "csi.storage.k8s.io/serviceAccount.tokens"
AUDIENCE = "storage.kubematrix.test"


class Driven:
    def __init__(self, namespace, driver):
        self._namespace, self.driver = namespace, driver

    def claim(self, name, **spec):
        self._namespace.create(claim_of(self._namespace, name, self.driver.name, **spec))
        return wait_bound(self._namespace, name)["spec"]["volumeName"]

    def run(self, name, script="true", claim=None, **options):
        """Runs a pod with a new volume at /data. Returns its output, and the kubelet's request to publish that."""
        volume = self.claim(name, **(claim or {}))
        self._namespace.create(self._namespace.pod(name, script, **mounting_claim(name, **options)))
        return self._namespace.output_of(name).strip(), self.request_for(volume)

    def request_for(self, volume):
        return [request for request in self.driver.published if request["volume"] == volume][-1]


@contextmanager
def driven(cluster, namespace, source=None, **spec):
    """`spec` is the CSIDriver's, and `source` is for each volume's `spec.csi`."""
    with csi_driver(cluster, namespace, spec=spec) as driver, csi_sidecars(cluster, namespace, driver, source=source):
        yield Driven(namespace, driver)


def try_driver(cluster, **spec):
    """The reply to a dry run of a CSIDriver."""
    reply = cluster.try_create(
        {"kind": "CSIDriver", "metadata": {"name": "dry.kubematrix.test"}, "spec": spec}, dry_run=True
    )
    reply.require()
    return reply


def token_holder(cluster, tokens, audience=AUDIENCE):
    """Whom the driver's token stands for, to this audience. Ask while its pod exists."""
    review = {"spec": {"token": json.loads(tokens)[AUDIENCE]["token"], "audiences": [audience]}}
    status = cluster.api.quiet.request("POST", "/apis/authentication.k8s.io/v1/tokenreviews", review).require()[
        "status"
    ]
    return status["user"]["username"] if status.get("authenticated") else None
