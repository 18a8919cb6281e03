"""What a kubelet on an SELinux node asks of a driver that has `seLinuxMount`."""

NO_SELINUX = "Its effect on a node has never been seen, as no host with SELinux has run it."


def at_level(level, **more):
    return {"securityContext": {"seLinuxOptions": {"level": level}, **more}}


def context_flag(request):
    return next((flag for flag in request["flags"] if flag.startswith("context=")), "")
