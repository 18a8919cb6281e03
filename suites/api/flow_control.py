"""A user with a priority level of their own."""

from .metrics import Metrics

V1 = "flowcontrol.apiserver.k8s.io/v1"
LEVEL_HEADER = "X-Kubernetes-PF-PriorityLevel-UID"


def assert_no_flow_control(cluster):
    """A missing header alone could have been stripped. With the gate off, FlowSchema is served to no effect."""
    if cluster.serves("FlowSchema"):
        assert not Metrics(cluster).has("apiserver_flowcontrol_dispatched_requests_total"), "flow control is at work"


class User:
    def __init__(self, namespace):
        self._namespace = namespace
        self.name = namespace.name
        self.headers = {"Impersonate-User": self.name}
        namespace.apply("api/configmap-user.yaml", user=self.name)
        namespace.until("the user to be allowed to list", self.list, lambda reply: reply.ok, judged=False)

    def list(self):
        return self._namespace.api.get(self._namespace.path("ConfigMap"), headers=self.headers, obey_retry_after=False)

    def level(self):
        """The UID of the priority level that serves the user, or None where requests have none."""
        reply = self.list()
        reply.require()
        return reply.headers.get(LEVEL_HEADER)

    def give_own_level(self, cluster, api_version=None):
        """Returns the level and its FlowSchema, once they are in force."""
        api_version = api_version or cluster.api_version("FlowSchema")
        manifests = cluster.render_all("api/priority-level.yaml", user=self.name, api_version=api_version)
        level, schema = (cluster.create(manifest | {"apiVersion": api_version}) for manifest in manifests)
        cluster.until("the user's own level to serve them", self.level, lambda uid: uid == level["metadata"]["uid"])
        return level, schema
