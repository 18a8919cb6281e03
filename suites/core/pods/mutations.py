"""Broken clusters on which this folder's tests must fail, for scripts/dev/broken-cluster."""

from kubematrix.testing.mutations import Mutation, rewrites, sets

from .breaking import SHARED, alters, drops, named, on_update

FIRST = "/spec/containers/0"
FOREIGN_CERTIFICATE = """for word; do case $word in
    --proxy-client-cert-file=*) set -- "$@" "--kubelet-client-certificate=${word#*=}";;
    --proxy-client-key-file=*) set -- "$@" "--kubelet-client-key=${word#*=}";;
esac; done"""
NOT_ADMITTED = "401|Unauthorized|provide credentials|must be logged in"

MUTATIONS = [
    Mutation(
        "the API server's certificate for the kubelets is from another CA",
        dict.fromkeys(("core/exec-and-logs", "core/ephemeral-containers", "core/kubectl-logs"), NOT_ADMITTED),
        before={"kube-apiserver": FOREIGN_CERTIFICATE},
        spares=("core/pod-lifecycle", "core/termination-message"),
    ),
    alters(
        "a container's limits are dropped",
        {"core/pod-lifecycle": "should be Guaranteed, but is Burstable"},
        f"{named('watched')} && object.spec.containers[0].?resources.?limits.hasValue()",
        drops(f"{FIRST}/resources/limits"),
    ),
    Mutation(
        "the kubelet doesn't report the generation that it has seen",
        {"core/pod-generation": "observed absent"},
        before={"kubelet": 'set -- "$@" --feature-gates=PodObservedGenerationTracking=false'},
        shared=SHARED,
    ),
    Mutation(
        "a running pod's new deadline is lost",
        {"core/pod-deadline": "to be stopped and fail at its deadline"},
        before=on_update(
            rewrites(
                "pods",
                f"{named('limited')} && has(object.spec.activeDeadlineSeconds)",
                drops("/spec/activeDeadlineSeconds"),
            )
        ),
        shared=SHARED,
    ),
    alters(
        "the policy OnFailure restarts nothing",
        {"core/restart-policy": "an exit of 1 under OnFailure should give"},
        "object.spec.restartPolicy == 'OnFailure'",
        sets("/spec/restartPolicy", '"Never"'),
    ),
    alters(
        "init containers run in another order",
        {"core/init-containers": "should find the marks"},
        "object.spec.?initContainers[?0].?name.orValue('') == 'first'",
        '[JSONPatch{op: "move", from: "/spec/initContainers/0", path: "/spec/initContainers/1"}]',
    ),
    alters(
        "a failure's message never falls back on the log",
        {"core/termination-message": "the message of the container fallback-failure should be"},
        named("last-words"),
        sets("/spec/containers/2/terminationMessagePolicy", '"File"'),
    ),
    alters(
        "args are ignored beside a command",
        {"core/command-and-args": "the container with both should print"},
        named("commands"),
        drops("/spec/containers/2/args"),
    ),
    alters(
        "a preStop hook's HTTP request is not sent",
        {"core/lifecycle-hooks": "the http preStop hook should end before SIGTERM"},
        named("hooked"),
        drops("/spec/containers/2/lifecycle/preStop"),
    ),
    alters(
        "TCP liveness probes never fail",
        {"core/liveness-probes": "to restart each of"},
        named("probed"),
        drops("/spec/containers/4/livenessProbe"),
    ),
    alters(
        "a gRPC probe asks about another service",
        {"core/grpc-probe": "that is SERVING should keep running"},
        named("grpc"),
        sets(f"{FIRST}/livenessProbe/grpc/service", '"stopped!"'),
    ),
    alters(
        "a pod is ready without waiting for its probe's delay",
        {"core/readiness-probe": "no sooner than its delay"},
        named("delayed"),
        drops(f"{FIRST}/readinessProbe"),
    ),
    alters(
        "a resize restarts the container",
        {"core/pod-resize": "should have kept running", "node/resize-memory-down": "new container|exec"},
        "object.spec.restartPolicy == 'Always' && object.spec.containers[0].?resources.?limits.hasValue()",
        sets(f"{FIRST}/resizePolicy", '[{"resourceName": "memory", "restartPolicy": "RestartContainer"}]'),
    ),
    alters(
        "a root that should be read-only is not",
        {"core/security-context": "Read-only file system', but gave"},
        named("confined"),
        drops(f"{FIRST}/securityContext/readOnlyRootFilesystem"),
    ),
    alters(
        "sysctls are not set",
        {"core/sysctls": "should give '20011 50021'"},
        named("one", "other"),
        drops("/spec/securityContext/sysctls"),
    ),
    alters(
        "hostAliases are ignored",
        {"core/hosts-file": "/etc/hosts should hold .*till.test"},
        "has(object.spec.hostAliases)",
        drops("/spec/hostAliases"),
    ),
    alters(
        "a missing key of a Secret counts as optional",
        {"core/env-from-config": "a missing key should keep a container from starting"},
        named("configured"),
        sets("/spec/containers/2/env/0/valueFrom/secretKeyRef/optional", "true"),
    ),
    alters(
        "a prefix that begins with a digit is left off",
        {"core/env-from-config-prefixes": "7th_COLOUR should be"},
        "object.spec.containers[0].?envFrom[?0].?prefix.orValue('').matches('^[0-9]')",
        drops(f"{FIRST}/envFrom/0/prefix"),
    ),
    alters(
        "the variable for the host's address holds the pod's",
        {"core/env-downward": "host_address should be"},
        named("informed"),
        sets(f"{FIRST}/env/5/valueFrom/fieldRef/fieldPath", '"status.podIP"'),
    ),
    alters(
        "the variable for the host's addresses holds the pod's",
        {"networking/pod-host-ips": r"assert \['10\..*== \['172\."},
        named("asking"),
        sets(f"{FIRST}/env/0/valueFrom/fieldRef/fieldPath", '"status.podIPs"'),
    ),
    alters(
        "no pod gets the variables of its namespace's Services",
        {"core/env-services": "MY_SHOP_SERVICE_HOST should be"},
        "true",
        sets("/spec/enableServiceLinks", "false"),
    ),
]
