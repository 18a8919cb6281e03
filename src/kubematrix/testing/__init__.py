"""The API for tests: the bundled behaviours use nothing else, and your own tests get the same."""

from kubematrix.client.api import Api, NoAnswer
from kubematrix.client.discovery import NotServed
from kubematrix.client.metrics import feature_gates, metric_samples
from kubematrix.client.reply import ApiError, Object, Reply, condition, dig, has_condition
from kubematrix.client.streams import Output
from kubematrix.client.waiting import WaitExpired
from kubematrix.model.affects import ApiVersion, Field, Flags, Gates, ObjectsWith, PodsWith
from kubematrix.model.deadlines import scaled
from kubematrix.model.errors import ClusterError, NotRun
from kubematrix.model.known import KnownBug
from kubematrix.model.quantities import quantity
from kubematrix.model.spec import Setup
from kubematrix.model.versions import Version
from kubematrix.testing.cluster import Cluster
from kubematrix.testing.host_service import HostService
from kubematrix.testing.machines import Machine
from kubematrix.testing.namespace import Namespace
from kubematrix.testing.observed import Observed

__all__ = [
    "Api",
    "ApiError",
    "ApiVersion",
    "Cluster",
    "ClusterError",
    "Field",
    "Flags",
    "Gates",
    "HostService",
    "KnownBug",
    "Machine",
    "Namespace",
    "NoAnswer",
    "NotRun",
    "NotServed",
    "Object",
    "ObjectsWith",
    "Observed",
    "Output",
    "PodsWith",
    "Reply",
    "Setup",
    "Version",
    "WaitExpired",
    "condition",
    "dig",
    "feature_gates",
    "has_condition",
    "metric_samples",
    "quantity",
    "scaled",
]
