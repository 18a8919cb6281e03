"""One answer to what an upgrade breaks: from a live cluster, or from manifests, charts and dumps."""
