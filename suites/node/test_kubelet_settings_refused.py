import json
import re

import pytest

from kubematrix.testing import ObjectsWith

from ..tables import row

HEAD = {"apiVersion": "kubelet.config.k8s.io/v1beta1", "kind": "KubeletConfiguration"}


def refused(id, default, path, value, good, saying, remedy, pattern=None, **marker):
    def setting(value):
        outer, _, inner = path.partition(".")
        return HEAD | {outer: {inner: value} if inner else value}

    return row(
        id,
        f"The kubelet MUST refuse to start with {path}: {json.dumps(value)}.",
        default,
        setting(value),
        setting(good),
        saying,
        affects=ObjectsWith(path, pattern or json.dumps(value).strip('"'), kind="KubeletConfiguration"),
        harm="stops",
        remedy=remedy,
        needs="binaries",
        apart=True,
        **marker,
    )


ROWS = [
    refused(
        "node/unlimited-swap-removed",
        "1.30",
        "memorySwap.swapBehavior",
        "UnlimitedSwap",
        "LimitedSwap",
        "must be one of.*NoSwap",
        "Use LimitedSwap or NoSwap.",
        kep=2400,
    ),
    refused(
        "node/run-once-removed",
        "1.32",
        "runOnce",
        True,
        False,
        "[Rr]un[oO]nce.* deprecated",
        "Run the kubelet standalone instead.",
        kep=4580,
    ),
    refused(
        "node/log-files-minimum",
        "1.33",
        "containerLogMaxFiles",
        1,
        2,
        "containerLogMaxFiles must be greater than 1",
        "Use 2 or more.",
    ),
    refused(
        "node/negative-image-gc-age-refused",
        "1.36",
        "imageMinimumGCAge",
        "-1m",
        "1m",
        "imageMinimumGCAge.* must not be negative",
        "Use 0 or more.",
        "-.*",
    ),
]


@pytest.mark.parametrize(("bad", "good", "saying"), ROWS)
def test_kubelet_setting_refused(cluster, observed, tmp_path, bad, good, saying):
    """The file has an invalid port too, so no kubelet ever starts, and its list of errors is seen on both sides."""

    def is_refused(settings):
        (tmp_path / "kubelet.json").write_text(json.dumps(settings | {"healthzPort": -1}))
        output = cluster.run("kubelet", f"--config={tmp_path / 'kubelet.json'}")
        errors = [line for line in output.stderr.splitlines() if "healthzport" in line.lower()]
        assert not output.ok and errors, output
        return re.search(saying, errors[0])

    assert not is_refused(good), "the control is refused too"
    if not is_refused(bad):
        return observed.absent("the setting draws no such error")
    observed.affected(bad, control=good)
    return observed.present()
