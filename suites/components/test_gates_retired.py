import re

import pytest

from kubematrix.testing import Gates

from ..tables import row

DOCS = "https://kubernetes.io/docs/reference/command-line-tools-reference/feature-gates-removed/"
ONLY_WARNED = "It has not been seen present: the fork that has run knows none of these gates, but only warns of them."


def retired(default, gates, id=None, **marker):
    """The first gate decides, so it must be one that every release since `introduced` has."""
    names = tuple(gates.split())
    return row(
        id or f"components/gates-retired-{default.replace('.', '-')}",
        f"A component MUST refuse to start with any of these feature gates: {', '.join(names)}.",
        default,
        names,
        affects=Gates(names),
        remedy="Remove the gate from --feature-gates and featureGates, even where it is set to true.",
        needs="binaries",
        apart=True,
        docs=DOCS,
        **marker,
    )


ROWS = [
    retired(
        "1.21",
        "TokenRequest AttachVolumeLimit BlockVolume CSIBlockVolume CSIDriverRegistry CSIMigrationAWSComplete "
        "CSIMigrationAzureDiskComplete CSIMigrationAzureFileComplete CSIMigrationGCEComplete "
        "CSIMigrationOpenStackComplete CSINodeInfo EvenPodsSpread HyperVContainer RotateKubeletClientCertificate "
        "TokenRequestProjection VolumePVCDataSource WindowsGMSA WindowsRunAsUserName",
    ),
    retired(
        "1.22",
        "RunAsGroup BalanceAttachedNodeVolumes CRIContainerLogRotation CSIMigrationvSphereComplete "
        "ExternalPolicyForExternalIP LegacyNodeRoleBehavior NodeDisruptionExclusion RootCAConfigMap SCTPSupport "
        "ServiceAppProtocol ServiceNodeExclusion ServiceTopology VolumeSnapshotDataSource",
    ),
    retired(
        "1.23",
        "Sysctls AllowInsecureBackendProxy BoundServiceAccountTokenVolume CronJobControllerV2 NodeLease "
        "ServiceAccountIssuerDiscovery StartupProbe SupportNodePidsLimit SupportPodPidsLimit",
    ),
    retired(
        "1.24",
        "RuntimeClass HugePageStorageMediumSize ImmutableEphemeralVolumes NamespaceDefaultLabelName "
        "SetHostnameAsFQDN StreamingProxyRedirects ValidateProxyRedirects WarningHeaders",
    ),
    retired(
        "1.25",
        "TTLAfterFinished CSIServiceAccountToken CSIVolumeFSGroupPolicy ConfigurableFSGroupPolicy EndpointSlice "
        "EndpointSliceNodeName EndpointSliceProxying GenericEphemeralVolume IPv6DualStack "
        "IngressClassNamespacedParams PodDisruptionBudget SelectorIndex StorageObjectInUseProtection VolumeSubpath "
        "WindowsEndpointSliceProxying",
        "components/stable-gates-deleted",
    ),
    retired(
        "1.26",
        "PodOverhead CSIMigrationOpenStack CSRDuration DefaultPodTopologySpread DynamicKubeletConfig IndexedJob "
        "NonPreemptingPriority PodAffinityNamespaceSelector PreferNominatedNode ServiceLBNodePortControl "
        "ServiceLoadBalancerClass SuspendJob",
    ),
    retired(
        "1.27",
        "EphemeralContainers CSIInlineVolume CSIMigration CSIMigrationAWS CSIMigrationAzureDisk "
        "ControllerManagerLeaderMigration DaemonSetUpdateSurge ExpandCSIVolumes ExpandInUsePersistentVolumes "
        "ExpandPersistentVolumes IdentifyPodOS LocalStorageCapacityIsolation NetworkPolicyEndPort "
        "StatefulSetMinReadySeconds",
    ),
    retired(
        "1.28",
        "DevicePlugins AdvancedAuditing CSIMigrationGCE CSIStorageCapacity DelegateFSGroupToCSIDriver "
        "DisableAcceleratorUsageMetrics DryRun EndpointSliceTerminatingCondition KubeletCredentialProviders "
        "MixedProtocolLBService NetworkPolicyStatus PodHasNetworkCondition PodSecurity ServiceIPStaticSubrange "
        "ServiceInternalTrafficPolicy UserNamespacesStatelessPodsSupport WindowsHostProcessContainers",
    ),
    retired(
        "1.29",
        "TopologyManager CSIMigrationvSphere CronJobTimeZone DownwardAPIHugePages GRPCContainerProbe "
        "JobMutableNodeSchedulingDirectives JobTrackingWithFinalizers LegacyServiceAccountTokenNoAutoGeneration "
        "OpenAPIV3 ProbeTerminationGracePeriod RetroactiveDefaultStorageClass SeccompDefault MultiCIDRRangeAllocator",
    ),
    retired(
        "1.30",
        "KubeletPodResources APISelfSubjectReview CSIMigrationAzureFile ExpandedDNSConfig "
        "ExperimentalHostUserNamespaceDefaulting IPTablesOwnershipCleanup KubeletPodResourcesGetAllocatable "
        "LegacyServiceAccountTokenTracking MinimizeIPTablesRestore ProxyTerminatingEndpoints RemoveSelfLink "
        "SecurityContextDeny",
    ),
    retired(
        "1.31",
        "APIPriorityAndFairness CSIMigrationRBD CSINodeExpandSecret ConsistentHTTPGetHandlers "
        "CustomResourceValidationExpressions DefaultHostNetworkHostPortsInPodTemplates JobReadyPods ReadWriteOncePod "
        "ServiceNodePortStaticSubrange SkipReadOnlyValidationGCE InTreePluginAWSUnregister "
        "InTreePluginAzureDiskUnregister InTreePluginAzureFileUnregister InTreePluginGCEUnregister "
        "InTreePluginOpenStackUnregister InTreePluginRBDUnregister InTreePluginvSphereUnregister",
    ),
    retired(
        "1.32",
        "ServerSideApply CloudDualStackNodeIPs DRAControlPlaneController HPAContainerMetrics KMSv2 KMSv2KDF "
        "LegacyServiceAccountTokenCleanUp MinDomainsInPodTopologySpread NewVolumeManagerReconstruction "
        "NodeOutOfServiceVolumeDetach PodHostIPs ServerSideFieldValidation StableLoadBalancerNodeSet "
        "ValidatingAdmissionPolicy ZeroLimitedNominalConcurrencyShares",
    ),
    retired(
        "1.33",
        "CPUManager APIListChunking AdmissionWebhookMatchConditions AggregatedDiscoveryEndpoint AppArmor "
        "AppArmorFields DisableCloudProviders DisableKubeletCloudCredentialProviders EfficientWatchResumption "
        "JobPodFailurePolicy "
        "KubeProxyDrainingTerminatingNodes PDBUnhealthyPodEvictionPolicy PersistentVolumeLastPhaseTransitionTime "
        "RemainingItemCount VolumeCapacityPriority WatchBookmark",
    ),
    retired(
        "1.34",
        "PodDisruptionConditions DevicePluginCDIDevices ElasticIndexedJob LegacySidecarContainers "
        "StatefulSetStartOrdinal",
        introduced="1.25",
    ),
    retired(
        "1.35",
        "SizeMemoryBackedVolumes AllowServiceLBStatusOnNonLB ComponentSLIs CronJobsScheduledAnnotation "
        "LoadBalancerIPMode PodIndexLabel ProbeHostPodSecurityStandards StatefulSetAutoDeletePVC "
        "StrictCostEnforcementForVAP StrictCostEnforcementForWebhooks UserNamespacesPodSecurityStandards",
        introduced="1.20",
        unverified=ONLY_WARNED,
    ),
    retired(
        "1.36",
        "MemoryManager HonorPVReclaimPolicy CSIMigrationPortworx InPlacePodVerticalScalingAllocatedStatus "
        "InTreePluginPortworxUnregister ServiceTrafficDistribution StructuredAuthorizationConfiguration "
        "TopologyAwareHints WatchFromStorageWithoutResourceVersion",
        introduced="1.21",
        unverified=ONLY_WARNED,
    ),
    retired(
        "1.37",
        "AnyVolumeDataSource SidecarContainers APIServerTracing BtreeWatchCache ConsistentListFromCache "
        "OrderedNamespaceDeletion PreventStaticPodAPIReferences RelaxedDNSSearchValidation "
        "ResilientWatchCacheInitialization RetryGenerateName StreamingCollectionEncodingToJSON "
        "StreamingCollectionEncodingToProtobuf",
        introduced="1.18",
    ),
    retired(
        "1.38",
        "ExecProbeTimeout AggregatedDiscoveryRemoveBetaType AllowOverwriteTerminationGracePeriodSeconds "
        "CRDValidationRatcheting CustomResourceFieldSelectors DynamicResourceAllocation KubeletTracing "
        "MatchLabelKeysInPodAffinity PodSchedulingReadiness SeparateTaintEvictionController "
        "ServiceAccountTokenPodNodeInfo SystemdWatchdog WindowsHostNetwork",
        introduced="1.20",
    ),
]


@pytest.mark.parametrize("names", ROWS)
def test_gates_retired(cluster, observed, names):
    """The scheduler is asked, as the lightest program that has all the components' gates."""

    def command(*gates):
        return ["kube-scheduler", f"--feature-gates={','.join(f'{gate}=true' for gate in gates)}"]

    def unknown_among(*gates):
        # The port ends it once it has read the gates. Older releases name only one unknown gate at a time.
        output = cluster.run(*command(*gates), "--secure-port=-1")
        said = output.stdout + output.stderr
        found = set(re.findall(r"unrecognized feature gate: (\w+)", said))
        assert found or re.search("--secure-port -1|feature is locked|depends on features", said), output
        assert not (found and "--secure-port -1 must" in said), "an unknown gate did not stop it"
        return found

    if not unknown_among(names[0]):
        return observed.absent(f"{names[0]} is known")
    assert not unknown_among("AllBeta"), "it knows no gate at all"
    left = set(names[1:])
    while left:
        found = unknown_among(*sorted(left))
        assert found, f"it still knows {', '.join(sorted(left))}"
        left -= found
    observed.affected(*map(command, names), control=command("AllBeta"))
    return observed.present()
