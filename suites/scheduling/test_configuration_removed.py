import re

import pytest

from kubematrix.testing import ApiVersion, ObjectsWith

from ..tables import row
from .configurations import GROUP, KIND, VERSIONS, first_that_loads, load

LIMITS = ("EBSLimits", "GCEPDLimits", "AzureDiskLimits", "CinderLimits")
MARKER = {"needs": "binaries", "apart": True}


def removed(id, default, version, remedy):
    must = f"The scheduler MUST refuse a configuration in {version}, and read a later one."
    rule = ApiVersion(f"{GROUP}/{version}", (KIND,))
    return row(id, must, default, version, affects=rule, harm="stops", remedy=remedy, kep=785, **MARKER)


ROWS = [
    removed(
        "scheduling/policy-and-v1beta1-config-removed",
        "1.23",
        "v1beta1",
        "Write profiles in a newer version. They also replace --policy-config-file and its kin.",
    ),
    removed("scheduling/config-v1beta2-removed", "1.28", "v1beta2", "Use v1, which has no SelectorSpread plugin."),
    removed(
        "scheduling/config-v1beta3-removed", "1.29", "v1beta3", "Use v1, and PodTopologySpread for SelectorSpread."
    ),
]


@pytest.mark.parametrize("version", ROWS)
def test_configuration_version_removed(cluster, observed, tmp_path, version):
    if first_that_loads(cluster, tmp_path, [version]):
        return observed.absent("the file loads")
    if not (control := first_that_loads(cluster, tmp_path, VERSIONS[: VERSIONS.index(version)])):
        return observed.absent("neither it nor a successor has arrived yet")
    observed.affected(control | {"apiVersion": f"{GROUP}/{version}"}, control=control)
    return observed.present()


@pytest.mark.parametrize(
    "plugins",
    [
        row(
            "scheduling/volume-limit-plugins-removed",
            f"The scheduler MUST refuse a profile with {', '.join(LIMITS)}.",
            "1.31",
            LIMITS,
            affects=ObjectsWith("profiles[].plugins.*.enabled[].name", "|".join(LIMITS), kind=KIND),
            harm="stops",
            remedy="Use NodeVolumeLimits.",
            **MARKER,
        )
    ],
)
def test_plugins_removed(cluster, observed, tmp_path, plugins):
    if not (plain := first_that_loads(cluster, tmp_path, VERSIONS)):
        return observed.absent("there are no profiles yet")

    def enabling(name):
        profile = {"plugins": {"filter": {"disabled": [{"name": "*"}], "enabled": [{"name": name}]}}}
        return load(cluster, tmp_path, plain["apiVersion"].partition("/")[2], profiles=[profile])

    control, complaint = enabling("NodeVolumeLimits")
    assert not complaint, complaint
    tried = [enabling(name) for name in plugins]
    if not any(complaint for _, complaint in tried):
        return observed.absent("each profile loads")
    assert all(
        re.search(r'Limits\\?"(: was invalid in version| does not exist)', complaint or "") for _, complaint in tried
    ), tried
    observed.affected(*(config for config, _ in tried), control=control)
    return observed.present()
