import pytest

from kubematrix.testing import PodsWith, dig

from ..samples import send, workload
from ..tables import NEVER_SEEN
from .volumes import mounting


@pytest.mark.behaviour(
    "storage/image-volume-template-reference",
    default="1.37",
    also_gates="ImageVolume",
    breaking=True,
    affects=PodsWith("volumes[].image", r'(?!.*"reference":"[^"]).*'),
    harm="refused",
    remedy="Give the template's image volume a reference, if only a placeholder for a webhook to replace.",
    unverified=NEVER_SEEN,
    docs="https://kep.k8s.io/4639",
)
def test_image_volume_template_reference(cluster, namespace, observed):
    """A workload whose template has an image volume with no reference MUST be refused."""
    control, accepted = send(namespace, workload(**mounting({"image": {"reference": cluster.image}})), "control")
    if not dig(accepted.require(), "spec.template.spec.volumes[0].image"):
        return observed.absent("image volumes are dropped")
    subject, reply = send(namespace, workload(**mounting({"image": {"pullPolicy": "IfNotPresent"}})), "subject")
    if reply.status == 201:
        return observed.absent("it is accepted")
    assert reply.refused("spec.template.spec.volumes[0].image.reference"), reply
    observed.affected(subject, control=control)
    return observed.present()
