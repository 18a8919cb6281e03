import json
import re

import pytest

from kubematrix.parts.own_components import Exited, own_apiserver
from kubematrix.parts.telemetry import trace_collector

FLAGS = {"tracing-config-file": "{files}/tracing.json"}
FORMS = [("1.34", "v1"), ("1.27", "v1beta1")]
PATH = "/api/v1/namespaces/kube-system/configmaps/traced"


@pytest.mark.behaviour(
    "api/tracing",
    gate="APIServerTracing",
    alpha="1.22",
    default="1.27",
    stable="1.34",
    needs="binaries",
    apart=True,
    docs=["https://kubernetes.io/docs/concepts/cluster-administration/system-traces/", "https://kep.k8s.io/647"],
    seconds=12,
)
def test_tracing(cluster, observed):
    """An API server with --tracing-config-file MUST send a collector the span of each request that it samples."""
    # Silence would prove nothing. A server that starts with a file that is no configuration has not read it.
    try:
        with own_apiserver(cluster, FLAGS, {"tracing.json": "[not a configuration"}):
            return observed.absent("the server doesn't read the file")
    except Exited as ended:
        if "unknown flag: --tracing-config-file" in ended.log:
            return observed.absent("there is no such flag")
        if "APIServerTracing feature is not enabled" in ended.log:
            return observed.absent("the flag is refused, for its gate is off")
        assert re.search("tracing config", ended.log), str(ended)

    form = next((form for minor, form in FORMS if cluster.version.at_least(minor)), "v1alpha1")
    with trace_collector() as collector:
        cluster.stand_in("a trace collector")
        config = {"apiVersion": f"apiserver.config.k8s.io/{form}", "kind": "TracingConfiguration"}

        def spans_of(path):
            return [span.name for span in list(collector.spans) if path in span.attributes.values()]

        files = {
            "tracing.json": json.dumps(config | {"endpoint": collector.endpoint, "samplingRatePerMillion": 1_000_000})
        }
        with own_apiserver(cluster, FLAGS, files) as server:
            assert server.admin.get(PATH).status == 404
            cluster.until("a span that names the request's path", lambda: spans_of(PATH))
    return observed.present()
