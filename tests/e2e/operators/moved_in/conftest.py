from kubematrix.pytest_kind import kind_cluster  # noqa: F401
