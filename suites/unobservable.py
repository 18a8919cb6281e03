"""Gates whose flip no test can see here, for scripts/dev/coverage. An area may have such a file too."""

_BY_REASON = {
    "It changes only speed or memory, with the same answers.": (
        "APIServingWithRoutine BtreeWatchCache StorageNamespaceIndex SeparateCacheWatchRPC EfficientWatchResumption "
        "PreferNominatedNode MinimizeIPTablesRestore SchedulerAsyncAPICalls OpportunisticBatching PLEGOnDemandRelist "
        "NewVolumeManagerReconstruction"
    ),
    "It works inside the Go client.": (
        "InOrderInformers InOrderInformersBatchProcess InformerResourceVersion AtomicFIFO UnlockWhileProcessingFIFO "
        "ClientsAllowTLSCacheGC"
    ),
    "The same rules are enforced by other code.": "DeclarativeValidation DeclarativeValidationBeta",
    "It acts only while a controller's cache lags, which a test can't bring about reliably.": (
        "StaleControllerConsistencyDaemonSet StaleControllerConsistencyJob StaleControllerConsistencyReplicaSet "
        "StaleControllerConsistencyStatefulSet"
    ),
    "It takes a Windows node.": "WindowsHostProcessContainers WindowsHostNetwork WinDSR WindowsGracefulNodeShutdown",
    "It takes a cloud, or acts in a cloud's own controllers.": (
        "CSIMigrationOpenStack CSIMigrationAzureFile CSIMigrationvSphere DisableKubeletCloudCredentialProviders "
        "LegacyNodeRoleBehavior StableLoadBalancerNodeSet ControllerManagerLeaderMigration"
    ),
    "It takes a node that systemd shuts down.": ("GracefulNodeShutdown GracefulNodeShutdownBasedOnPodPriority"),
    "It takes a host with SELinux.": "SELinuxMountReadWriteOncePod",
    "It takes a runtime that keeps images and containers on different file systems.": "KubeletSeparateDiskGC",
    "It mattered only to kubelets outside the supported skew.": "StreamingProxyRedirects",
    "It guards no option that was off before.": "LoggingBetaOptions",
}
UNOBSERVABLE = {gate: reason for reason, gates in _BY_REASON.items() for gate in gates.split()}
