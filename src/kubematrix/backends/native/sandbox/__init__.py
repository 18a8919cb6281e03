"""The processes that hold a native cluster together. They use the standard library alone, to start fast.

The guard (__main__) is started by the cluster's owner, relays the API port, and cleans up at the end. Its child,
the supervisor, runs the components. As root the supervisor is PID 1 of new namespaces: when it exits, the kernel
ends every process and drops every mount and firewall rule. It exits when its owner's end of a pipe closes.
"""
