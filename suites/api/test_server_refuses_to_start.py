import json
import re

import pytest

from kubematrix.parts.own_components import Exited, own_apiserver
from kubematrix.testing import ApiVersion, Flags, ObjectsWith, PodsWith

from ..tables import row

CONFIG = "apiserver.config.k8s.io"
IDENTITY = {"identity": {}}
UNANCHORED = r"(.*,)?(?!(?=[^,]*(\^|//))(?=[^,]*[$:]))[^,]+(,.*)?"
"""The server only looks for one of ^ and //, and one of $ and :, anywhere in each pattern of the list."""
ONE_ISSUER_TWICE = r'(?=.*"--oidc-issuer-url=([^"]+)")(?=.*"--service-account-issuer=\1").*'


def refused(id, default, what, saying, bad, good, remedy, **marker):
    """`good` is a set of flags, and `bad` one or a list of them. A value that is no text is the content of a file."""
    bad = bad if isinstance(bad, list) else [bad]
    marker["harm"] = "stops" if "affects" in marker else None
    must = f"The API server MUST refuse to start with {what}."
    return row(id, must, default, saying, bad, good, remedy=remedy, needs="binaries", apart=True, seconds=10, **marker)


def encryption(*providers, **more):
    resources = [{"resources": ["secrets"], "providers": providers}]
    file = {"apiVersion": f"{CONFIG}/v1", "kind": "EncryptionConfiguration", "resources": resources, **more}
    return {"encryption-provider-config": file}


def audit(version):
    policy = {"apiVersion": f"audit.k8s.io/{version}", "kind": "Policy", "rules": [{"level": "None"}]}
    return {"audit-policy-file": policy, "audit-log-path": "-"}


def admission(plugins=(), **more):
    file = {"apiVersion": f"{CONFIG}/v1", "kind": "AdmissionConfiguration", "plugins": plugins, **more}
    return {"admission-control-config-file": file}


def webhook_settings(version, kind):
    settings = {"apiVersion": f"{CONFIG}/{version}", "kind": kind, "kubeConfigFile": "/dev/null"}
    return admission([{"name": "ValidatingAdmissionWebhook", "configuration": settings}])


def oidc(issuer):
    return {"oidc-issuer-url": issuer, "oidc-client-id": "a", "service-account-issuer": "https://127.0.0.1:1/a"}


ROWS = [
    refused(
        "api/audit-beta-versions-removed",
        "1.24",
        "an audit policy or an audit log in v1beta1 or v1alpha1",
        r'no kind "Policy" is registered|invalid group version',
        [audit("v1beta1"), audit("v1alpha1"), audit("v1") | {"audit-log-version": "audit.k8s.io/v1beta1"}],
        audit("v1") | {"audit-log-version": "audit.k8s.io/v1"},
        "Use audit.k8s.io/v1, also in --audit-log-version.",
        affects=[
            ApiVersion("audit.k8s.io/v1beta1", ("Policy",)),
            ApiVersion("audit.k8s.io/v1alpha1", ("Policy",)),
            Flags("kube-apiserver", ("audit-log-version",), r"audit\.k8s\.io/v1(alpha|beta)1"),
        ],
    ),
    refused(
        "api/cors-origins-anchored",
        "1.31",
        "a CORS pattern that is not anchored",
        "does not pin to start/end",
        {"cors-allowed-origins": r"//one\.test$,example.test"},
        {"cors-allowed-origins": r"//one\.test$,https://example.test"},
        "Anchor each pattern at both ends.",
        affects=Flags("kube-apiserver", ("cors-allowed-origins",), UNANCHORED),
    ),
    refused(
        "auth/issuer-overlap-refused",
        "1.30",
        "an OIDC issuer that is also the service accounts'",
        "must not overlap with disallowed issuers",
        oidc("https://127.0.0.1:1/a"),
        oidc("https://127.0.0.1:1/b"),
        "Give each issuer its own URL.",
        affects=PodsWith("containers[].command", ONE_ISSUER_TWICE),
        kep=3331,
    ),
    refused(
        "api/encryption-config-strict",
        "1.31",
        "an unknown key in its encryption configuration",
        'unknown field "invented"',
        encryption(IDENTITY, invented=1),
        encryption(IDENTITY),
        "Correct unknown and repeated keys in the file first.",
    ),
    refused(
        "api/config-files-strict",
        "1.32",
        "an unknown key in its admission configuration",
        'unknown field "invented"',
        admission(invented=1),
        admission(),
        "Correct unknown and repeated keys first, also in the egress, tracing and leader migration files.",
    ),
    refused(
        "api/webhook-admission-v1alpha1-removed",
        "1.36",
        "webhook admission settings in v1alpha1",
        'no kind "WebhookAdmission" is registered',
        webhook_settings("v1alpha1", "WebhookAdmission"),
        webhook_settings("v1", "WebhookAdmissionConfiguration"),
        "Use v1, where the kind is WebhookAdmissionConfiguration.",
        affects=ObjectsWith("plugins[].configuration.kind", "WebhookAdmission", kind="AdmissionConfiguration"),
    ),
]


@pytest.mark.parametrize(("saying", "bad", "good"), ROWS)
def test_server_refuses_to_start(cluster, observed, saying, bad, good):
    """On an API server of the test's own. Where it refuses, the control differs in the one thing, and starts."""

    def start(settings):
        files = {flag: json.dumps(value) for flag, value in settings.items() if not isinstance(value, str)}
        with own_apiserver(cluster, settings | {flag: f"{{files}}/{flag}" for flag in files}, files) as server:
            server.admin.get("/api/v1/namespaces").require()

    def refuses(settings):
        try:
            start(settings)
        except Exited as ended:
            if not re.search(saying, ended.log.replace("\\", "")):
                raise  # it ended for another cause, such as a slow etcd, which is no verdict
            return True
        return False

    def subject(settings, other):
        """The file in which they differ, or else a static pod with the flags."""
        files = (value for flag, value in settings.items() if not isinstance(value, str) and value != other[flag])
        command = ["kube-apiserver", *(f"--{flag}={value}" for flag, value in settings.items())]
        return next(files, {"kind": "Pod", "spec": {"containers": [{"command": command}]}})

    if not refuses(bad[0]):
        return observed.absent("it starts and answers")
    for settings in bad[1:]:
        assert refuses(settings), f"it starts with {settings}"
    start(good)
    for settings in bad:
        observed.affected(subject(settings, good), control=subject(good, settings))
    return observed.present()
