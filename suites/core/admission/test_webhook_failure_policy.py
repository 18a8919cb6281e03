import re
import threading
import time

import pytest

from kubematrix.parts.https import https_server
from kubematrix.parts.webhooks import admission_webhook

from ...api.admission import refuse
from ...auth.certificates import Authority, encoded
from .hooks import DOCS, KINDS, NEEDS

HELD_SECONDS = 8
"""Less than the default timeoutSeconds of 10, so that a server which ignores the field gets the answer."""
SLOW_SECONDS = 1.5
TIMED_OUT = "(?i)deadline|timeout(?!=)"
"""Any failed call quotes its URL, which ends in ?timeout=1s."""


class Trial:
    """Creates a Secret past one webhook at a time."""

    def __init__(self, cluster, namespace, mutating):
        self._cluster, self._namespace, self._mutating = cluster, namespace, mutating
        self._count = 0
        self.seconds = 0

    def _create(self, review, fields):
        self._count += 1
        name, here = f"{KINDS[self._mutating].lower()}-{self._count}", self._namespace
        with admission_webhook(
            self._cluster, here, review, resources=["secrets"], mutating=self._mutating, fields=fields
        ):
            began = time.monotonic()
            reply = here.try_create({"kind": "Secret", "metadata": {"name": name}})
            self.seconds = time.monotonic() - began
        return reply, bool(here.find("Secret", name))

    def refused(self, case, saying, review, **fields):
        reply, is_stored = self._create(review, fields)
        assert "failed calling webhook" in reply.message and re.search(saying, reply.message), (
            f"under Fail, {case} in a {KINDS[self._mutating]} should refuse the request, but: {reply}"
        )
        assert not is_stored, f"the Secret that {case} refused was stored"

    def accepted(self, case, review, **fields):
        reply, is_stored = self._create(review, fields)
        assert reply.ok and is_stored, f"{case} in a {KINDS[self._mutating]} should let the Secret be stored: {reply}"


def check_timeout(trial):
    over = threading.Event()

    def too_late(request):
        over.wait(HELD_SECONDS)
        refuse(request)

    try:
        trial.refused("a slow webhook", TIMED_OUT, too_late, failurePolicy="Fail", timeoutSeconds=1)
        assert trial.seconds >= 1, f"the webhook should be given its whole second, but got {trial.seconds:.2f} s"
        trial.accepted("a slow webhook under Ignore", too_late, failurePolicy="Ignore", timeoutSeconds=1)
    finally:
        over.set()
    trial.accepted(
        "a slow webhook with time enough", lambda _: time.sleep(SLOW_SECONDS), failurePolicy="Fail", timeoutSeconds=25
    )
    assert trial.seconds >= SLOW_SECONDS, f"the slow webhook should be waited for, but got {trial.seconds:.2f} s"


def check_trust(cluster, trial):
    calls = []

    def allow(path, sent):
        calls.append(sent)
        head = {key: sent[key] for key in ("apiVersion", "kind")}
        return head | {"response": {"uid": sent["request"]["uid"], "allowed": True}}

    with https_server(cluster.machine(), allow) as server:
        trusted = server.client_config()
        untrusted = trusted | {"caBundle": encoded(Authority().pem)}
        trial.refused("an untrusted webhook", "x509", refuse, failurePolicy="Fail", clientConfig=untrusted)
        trial.accepted("an untrusted webhook under Ignore", refuse, failurePolicy="Ignore", clientConfig=untrusted)
        assert not calls, "a Secret was sent to a webhook whose certificate is not trusted"
        trial.accepted("a trusted webhook", refuse, failurePolicy="Fail", clientConfig=trusted)
        assert calls, "the same webhook should be called with the right caBundle, but was not"


@pytest.mark.behaviour("core/webhook-failure-policy", needs=NEEDS, uses=("webhooks",), docs=DOCS, seconds=10)
def test_webhook_failure_policy(cluster, namespace, observed):
    """Under Fail, a webhook that outlasts timeoutSeconds, or has an untrusted certificate, MUST refuse the request.

    That holds for both kinds. The request is accepted under Ignore, with a longer timeout, and with the right caBundle.
    """
    for mutating in KINDS:
        trial = Trial(cluster, namespace, mutating)
        check_timeout(trial)
        check_trust(cluster, trial)
    return observed.present()
