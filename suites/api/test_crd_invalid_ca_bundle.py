import base64

import pytest

from kubematrix.parts.webhooks import conversion_webhook
from kubematrix.testing import ObjectsWith, condition

from ..samples import definition

KIND, BUNDLE = "CustomResourceDefinition", "spec.conversion.webhook.clientConfig.caBundle"
PLACEHOLDER = base64.b64encode(b"placeholder").decode()


@pytest.mark.behaviour(
    "api/crd-invalid-ca-bundle",
    default="1.31",
    needs=["cluster-changes", "machines"],
    docs="https://kubernetes.io/docs/tasks/extend-kubernetes/custom-resources/custom-resource-definition-versioning/",
    breaking=True,
    affects=ObjectsWith(BUNDLE, ".{1,200}", kind=KIND),  # no certificate is so short
    harm="may-stop",
    remedy="Leave caBundle out until a certificate is injected, in place of a placeholder.",
    seconds=3,
)
def test_crd_invalid_ca_bundle(cluster, namespace, observed):
    """A CRD whose conversion caBundle holds no certificate MUST NOT be served, nor may such a one replace a good one.

    A bundle of white space alone, as the common placeholder Cg==, is not tried: releases differ on it.
    """
    with conversion_webhook(cluster, lambda thing, _: thing) as conversion:
        webhook = conversion["webhook"]
        placeholder = webhook | {"clientConfig": webhook["clientConfig"] | {"caBundle": PLACEHOLDER}}

        def settled(crd):
            established = condition(crd, "Established")
            return established.get("status") == "True" or established.get("reason") == "InvalidCABundle"

        def create(name, webhook):
            crd = definition({"type": "integer"})(namespace, name)
            crd["spec"]["conversion"] = conversion | {"webhook": webhook}
            return cluster.wait(KIND, cluster.create(crd)["metadata"]["name"], settled, "to be established or refused")

        def listed(crd):
            return cluster.api.get(f"/apis/{crd['spec']['group']}/v1/samples")

        bad = create("bad", placeholder)
        bad_state = condition(bad, "Established")["status"]
        good = create("good", webhook)
        cluster.until("the CRD with a good bundle to be served", lambda: listed(good).ok)
        bad_list = listed(bad)
        replaced = cluster.try_patch(KIND, good["metadata"]["name"], {"spec": {"conversion": {"webhook": placeholder}}})
        for crd in (bad, good):  # with a bundle that can't be read, a CRD can't be deleted
            cluster.patch(
                KIND, crd["metadata"]["name"], {"spec": {"conversion": {"strategy": "None", "webhook": None}}}
            )

    if bad_state == "True" and replaced.ok:
        return observed.absent("the CRD is established, and a good bundle can be replaced")
    assert bad_state == "False" and bad_list.status in (404, 500), bad_list
    assert replaced.refused("spec.conversion", "unable to load root certificates"), replaced
    observed.affected(bad, control=good)
    return observed.present()
