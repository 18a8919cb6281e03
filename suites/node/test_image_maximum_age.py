import re

import pytest

from .own import OWN_NODE, lacks


@pytest.mark.behaviour(
    "node/image-maximum-age",
    gate="ImageMaximumGCAge",
    alpha="1.29",
    default="1.30",
    stable="1.35",
    **OWN_NODE,
    docs="https://kep.k8s.io/4210",
    seconds=10,
)
def test_image_maximum_age(node, namespace, observed):
    """An image that has been unused for imageMaximumGCAge MUST be removed, though the disk has room.

    The kubelet sweeps as it starts, and then every five minutes. An age of nanoseconds lets the first sweep count.
    """

    def config(age):
        return {"imageMaximumGCAge": age, "imageMinimumGCAge": "1ns", "logging": {"verbosity": 4}}

    def load(name):
        node.load_image(f"localhost/kubematrix/{name}:1", {name: b"unused"})

    def outlives_sweep(name):
        # Age comes first in a sweep. The look at the disk, which follows, fails while there are no statistics yet.
        ended = re.compile("Image garbage collection (succeeded|failed once)")
        node.until("the first sweep", lambda: bool(ended.search(node.log())), judged=False)
        container = {"image": f"localhost/kubematrix/{name}:1", "imagePullPolicy": "Never"}
        namespace.create(node.pod(name, container=container))
        return namespace.until(
            f"the kubelet to look for the image {name}",
            lambda: sorted({event["reason"] for event in namespace.events(name)} & {"Pulled", "ErrImageNeverPull"}),
        ) == ["Pulled"]

    load("young")
    if why := lacks(node, "imageMaximumGCAge", "ImageMaximumGCAge feature gate is required", config("1h")):
        return observed.absent(why)
    assert outlives_sweep("young")
    load("old")
    node.start(config("2ns"))
    assert not outlives_sweep("old")
    return observed.present()
