# The upstream bugs that suites/regressions/ reproduces. docs/known-failures.md describes the format.
# `versions` follows upstream's release notes, backports and tags. `measured` is where the test was seen to fail.

- behaviour: regressions/apply-empty-map
  versions: [1.18..1.30]
  symptom: with an empty map was written again
  reason: Applying an unchanged object with an empty map writes it again, which wakes every watcher.
  link: https://github.com/kubernetes/kubernetes/pull/125317
  measured: [1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3, 1.29.4,
    1.30.3]

- behaviour: regressions/apply-large-last-applied
  versions: [1.19.0..1.19.11, 1.20.0..1.20.7, 1.21.0..1.21.1]
  symptom: refused for the size of an annotation
  reason: The API server copies kubectl's apply into the last-applied annotation, even when it doesn't fit there.
  link: https://github.com/kubernetes/kubernetes/pull/102105
  measured: [1.20.1, 1.20.3, 1.21.0]

- behaviour: regressions/apply-terminating-crd
  versions: [..1.33]
  symptom: apply created an object of a terminating definition
  reason: Server-side apply skips the check that stops new objects of a definition that is being deleted.
  link: https://github.com/kubernetes/kubernetes/pull/132467
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3,
    1.25.3, 1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/binding-ignores-uid
  versions: [..1.22, 1.25.0..1.25.8, 1.26.0..1.26.3]
  symptom: binding for the old pod bound the new one
  reason: A binding's UID is ignored, so a decision for one pod can bind its successor. Fixed in 1.23, and broken again in 1.25.
  link: https://github.com/kubernetes/kubernetes/pull/105913
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.25.3]

- behaviour: regressions/cache-control-header
  versions: [1.17.0..1.17.5, 1.18.0..1.18.2]
  symptom: no Cache-Control header
  reason: The API server's replies lost their Cache-Control header.
  link: https://github.com/kubernetes/kubernetes/pull/90468
  measured: [1.17.2, 1.17.5, 1.18.2]

- behaviour: regressions/cel-contains-cidr
  versions: [1.31.0..1.32.3]
  symptom: was held to be outside
  reason: containsCIDR is true only for a subnet that starts where the range does.
  link: https://github.com/kubernetes/kubernetes/pull/130450
  measured: [1.32.2]

- behaviour: regressions/cel-field-path-leak
  versions: [1.28..1.29]
  symptom: reported at the first rule's path
  reason: One rule's fieldPath sticks to the rules that follow it.
  link: https://github.com/kubernetes/kubernetes/pull/123475
  measured: [1.29.4]

- behaviour: regressions/cel-int-or-string-cost
  versions: [1.25..1.33]
  symptom: four characters was estimated to exceed the budget
  reason: The cost estimate ignores the maxLength of an int-or-string, and refuses cheap rules.
  link: https://github.com/kubernetes/kubernetes/pull/132837
  measured: [1.25.3, 1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/cel-map-cost
  versions: [1.25..1.29]
  symptom: five numbers was estimated to exceed the budget
  reason: The cost estimate takes the result of map() to be unbounded, and refuses cheap rules.
  link: https://github.com/kubernetes/kubernetes/pull/123562
  measured: [1.25.3, 1.29.4]

- behaviour: regressions/controller-roles-watch
  versions: [..1.32.2]
  symptom: may list but not watch
  reason: Some controllers' roles lack watch. It shows from 1.32, whose controllers try a watch before each list.
  link: https://github.com/kubernetes/kubernetes/pull/130405
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3,
    1.25.3, 1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/crd-format-warning
  versions: [1.34.0]
  symptom: warned about standard formats
  reason: Formats such as int32 and double draw a warning that they are unrecognized.
  link: https://github.com/kubernetes/kubernetes/pull/133896
  measured: [1.34.0]

- behaviour: regressions/crd-multiple-of-zero-panic
  versions: [1.17.6..1.17.17, 1.18.3..1.26]
  symptom: closed the connection with no reply
  reason: Checking a default against a multipleOf of 0 panics.
  link: https://github.com/kubernetes/kubernetes/pull/114869
  measured: [1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3]

- behaviour: regressions/crd-scale-default
  versions: [..1.17.5, 1.18.0..1.18.2]
  symptom: default was read as a float
  reason: A default for a scalable resource's replicas is decoded as a float, and then refused.
  link: https://github.com/kubernetes/kubernetes/pull/90019
  measured: [1.17.2, 1.17.5, 1.18.2]

- behaviour: regressions/crd-status-list-type
  versions: [1.18..1.25]
  symptom: status took a duplicate
  reason: Status updates skip the check of x-kubernetes-list-type.
  link: https://github.com/kubernetes/kubernetes/pull/111866
  measured: [1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3]

- behaviour: regressions/crd-status-ratcheting
  versions: [1.30..1.32]
  symptom: status was refused for an unchanged field
  reason: Validation ratchets for the spec but not for the status, so a tightened schema blocks a controller's updates.
  link: https://github.com/kubernetes/kubernetes/pull/129506
  measured: [1.30.3, 1.32.2]

- behaviour: regressions/cronjob-failure-policy-default
  versions: [1.26..1.33]
  symptom: CronJob was refused for lacking the status
  reason: The default status of onPodConditions is applied to Jobs but not to CronJobs.
  link: https://github.com/kubernetes/kubernetes/pull/131525
  measured: [1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/delete-from-missing-list
  versions: [..1.22]
  symptom: deleting the finalizer added it
  reason: '$deleteFromPrimitiveList on a missing list adds the item.'
  link: https://github.com/kubernetes/kubernetes/pull/105421
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4]

- behaviour: regressions/delete-resource-version
  versions: [..1.25]
  symptom: 'the reply has the resourceVersion \d+, and the event'
  reason: The reply to a deletion has the resourceVersion of the object's last update.
  link: https://github.com/kubernetes/kubernetes/pull/113369
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3,
    1.25.3]

- behaviour: regressions/deployment-long-name
  versions: [..1.33]
  symptom: 'no ReplicaSet could be made.*must be no more than 253'
  reason: The hash makes the ReplicaSet's name too long, so the Deployment never gets one.
  link: https://github.com/kubernetes/kubernetes/pull/132560
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3,
    1.25.3, 1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/duplicate-env-wipes-managers
  versions: [1.17.7..1.17.17, 1.18.4..1.28]
  symptom: field managers were wiped
  reason: An update with two items of one key in a list wipes managedFields.
  link: https://github.com/kubernetes/kubernetes/pull/121575
  measured: [1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3]

- behaviour: regressions/external-name-endpoints
  versions: [..1.26]
  symptom: ExternalName Service got Endpoints
  reason: The endpoints controller acts on the selector of an ExternalName Service.
  link: https://github.com/kubernetes/kubernetes/pull/114814
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3,
    1.25.3]

- behaviour: regressions/headless-affinity-warning
  versions: [1.34.0..1.34.1]
  symptom: warned about session affinity
  reason: Every headless Service draws a warning about a session affinity that it didn't set.
  link: https://github.com/kubernetes/kubernetes/pull/134133
  measured: [1.34.0]

- behaviour: regressions/ipv6-cidr-overflow
  versions: [1.33.0..1.34.7]
  symptom: addresses lie outside every range
  reason: An offset into a /64 overflows, so half of the addresses fall outside the ServiceCIDR.
  link: https://github.com/kubernetes/kubernetes/pull/134193
  measured: [1.34.0, 1.34.3]

- behaviour: regressions/job-pod-name
  versions: [1.22.0..1.22.9]
  symptom: begins with 'plain--1-'
  reason: The pods of every Job have the index -1 in their names.
  link: https://github.com/kubernetes/kubernetes/pull/105676
  measured: [1.22.4]

- behaviour: regressions/job-resume-stuck
  versions: [1.32.0..1.32.9, 1.33.0..1.33.5, 1.34.0..1.34.1]
  symptom: resumed Job is still Suspended
  reason: Validation refuses the new start time of a resumed Job, so its status stops changing.
  link: https://github.com/kubernetes/kubernetes/pull/134769
  measured: [1.32.2, 1.34.0]

- behaviour: regressions/job-suspended-zero
  versions: [1.32.0..1.32.6, 1.33.0..1.33.2]
  symptom: suspended Job never became Complete
  reason: Validation refuses to let a Job complete that has no start time.
  link: https://github.com/kubernetes/kubernetes/pull/132614
  measured: [1.32.2]

- behaviour: regressions/json-patch-negative-index
  versions: [..1.22]
  symptom: closed the connection with no reply
  reason: A JSON patch that replaces at a negative index panics.
  link: https://github.com/kubernetes/kubernetes/pull/105896
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4]

- behaviour: regressions/kubectl-api-resources-panic
  versions: [1.34.0..1.34.1]
  symptom: 'kubectl crashed with panic.*index out of range'
  reason: kubectl api-resources panics when discovery fails.
  link: https://github.com/kubernetes/kubernetes/pull/134833
  measured: [1.34.0]

- behaviour: regressions/kubectl-apply-null-label
  versions: [..1.32]
  symptom: annotation beside the null one was dropped
  reason: One null annotation makes kubectl apply drop all the others.
  link: https://github.com/kubernetes/kubernetes/pull/129257
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3,
    1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/kubectl-complete-resources
  versions: [1.34.0]
  symptom: offered a whole table row
  reason: Shell completion offers rows of the api-resources table in place of names.
  link: https://github.com/kubernetes/kubernetes/pull/133771
  measured: [1.34.0]

- behaviour: regressions/kubectl-configmap-silent-failure
  versions: [1.21]
  symptom: made nothing, yet ended with status 0
  reason: kubectl create configmap swallows its errors.
  link: https://github.com/kubernetes/kubernetes/pull/101780
  measured: [1.21.0, 1.21.2]

- behaviour: regressions/kubectl-describe-ingress-panic
  versions: [1.19.0..1.19.9, 1.20.0..1.20.5]
  symptom: 'kubectl crashed with panic.*nil pointer'
  reason: kubectl describe panics on an Ingress backend with no apiGroup.
  link: https://github.com/kubernetes/kubernetes/pull/100541
  measured: [1.20.3]

- behaviour: regressions/kubectl-describe-port-range
  versions: [1.22..1.30]
  symptom: shown as its first port alone
  reason: kubectl describe leaves out a NetworkPolicy's endPort.
  link: https://github.com/kubernetes/kubernetes/pull/123316
  measured: [1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3, 1.29.4, 1.30.3]

- behaviour: regressions/kubectl-describe-slice-panic
  versions: [1.21.0]
  symptom: 'kubectl crashed with panic.*nil pointer'
  reason: kubectl describe panics on an endpoint with a node and no zone.
  link: https://github.com/kubernetes/kubernetes/pull/101025
  measured: [1.21.0]

- behaviour: regressions/kubectl-diff-usage-status
  versions: [..1.22]
  symptom: usage error ended with the status for differences
  reason: kubectl diff ends with status 1 on an unknown flag.
  link: https://github.com/kubernetes/kubernetes/pull/105445
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2, 1.22.4]

- behaviour: regressions/kubectl-dry-run-namespace
  versions: [..1.18]
  symptom: printed Job has no namespace
  reason: A dry run of kubectl create job leaves out the namespace.
  link: https://github.com/kubernetes/kubernetes/pull/90502
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8]

- behaviour: regressions/kubectl-history-missing-panic
  versions: [1.26.0..1.33.0]
  symptom: kubectl crashed with panic
  reason: kubectl rollout history panics when it prints a revision that doesn't exist.
  link: https://github.com/kubernetes/kubernetes/pull/130503
  measured: [1.29.4, 1.30.3, 1.32.2]

- behaviour: regressions/kubectl-history-revision
  versions: [..1.25]
  symptom: printed the latest revision instead
  reason: With an output format, kubectl rollout history ignores --revision.
  link: https://github.com/kubernetes/kubernetes/pull/111093
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3, 1.25.3]

- behaviour: regressions/kubectl-secret-output-panic
  versions: [1.21.0..1.21.8, 1.22.0..1.22.5, 1.23.0..1.23.1]
  symptom: 'kubectl crashed with panic.*nil pointer'
  reason: kubectl create secret panics on an unknown output format.
  link: https://github.com/kubernetes/kubernetes/pull/107221
  measured: [1.21.0, 1.21.2, 1.22.4]

- behaviour: regressions/kubectl-separator-comment
  versions: [..1.21]
  symptom: second document was silently skipped
  reason: A document separator with a comment on its line isn't recognized, and the next document is lost.
  link: https://github.com/kubernetes/kubernetes/pull/103457
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2]

- behaviour: regressions/kubectl-service-namespace
  versions: [1.20.0..1.20.6, 1.21.0]
  symptom: printed Service has no namespace
  reason: A dry run of kubectl create service leaves out the namespace.
  link: https://github.com/kubernetes/kubernetes/pull/101005
  measured: [1.20.3, 1.21.0]

- behaviour: regressions/kubectl-set-env-init
  versions: [..1.21]
  symptom: did not find the init container
  reason: kubectl set env doesn't look at init containers.
  link: https://github.com/kubernetes/kubernetes/pull/101669
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.3, 1.21.0, 1.21.2]

- behaviour: regressions/kubectl-wait-create-selector
  versions: [1.31..1.32]
  symptom: gave up at once
  reason: kubectl wait --for=create doesn't wait when it is given a selector.
  link: https://github.com/kubernetes/kubernetes/pull/128662
  measured: [1.32.2]

- behaviour: regressions/managed-fields-time
  versions: [1.18.13..1.18.20, 1.19.5..1.24]
  symptom: manager's time stayed as it was
  reason: A manager's time changes only when its set of fields does.
  link: https://github.com/kubernetes/kubernetes/pull/110058
  measured: [1.20.1, 1.20.3, 1.21.0, 1.21.2, 1.22.4, 1.23.5, 1.23.6, 1.24.3]

- behaviour: regressions/merge-patch-null
  versions: [..1.21]
  symptom: null was dropped from the array
  reason: A merge patch drops the nulls within an array.
  link: https://github.com/kubernetes/kubernetes/pull/102467
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1, 1.20.3, 1.21.0, 1.21.2]

- behaviour: regressions/mirror-last-applied
  versions: [1.19.10..1.19.16, 1.20.6..1.21]
  symptom: last-applied annotation was mirrored
  reason: kubectl's last-applied annotation is copied from Endpoints to their EndpointSlices.
  link: https://github.com/kubernetes/kubernetes/pull/102731
  measured: [1.21.0, 1.21.2]

- behaviour: regressions/mirror-not-ready
  versions: [1.19.0..1.20.7, 1.21.0..1.21.1]
  symptom: not ready was mirrored as ready
  reason: Addresses that are not ready are mirrored as ready, and so get traffic.
  link: https://github.com/kubernetes/kubernetes/pull/102683
  measured: [1.20.1, 1.20.3, 1.21.0]

- behaviour: regressions/mirror-selector-added
  versions: [1.19.0..1.20.12, 1.21.0..1.21.6, 1.22.0..1.22.3]
  symptom: mirrored slice outlived the selector's arrival
  reason: A mirrored EndpointSlice stays when its Service gets a selector.
  link: https://github.com/kubernetes/kubernetes/pull/105997
  measured: [1.20.1, 1.20.3, 1.21.0, 1.21.2]

- behaviour: regressions/nodeport-quota
  versions: [..1.18.14, 1.19.0..1.19.6, 1.20.0..1.20.1]
  symptom: held to the quota of node ports
  reason: A namespace over its quota of node ports refuses Services that take none.
  link: https://github.com/kubernetes/kubernetes/pull/97826
  measured: [1.17.2, 1.17.5, 1.18.2, 1.18.4, 1.18.8, 1.20.1]

- behaviour: regressions/old-client-managed-fields
  versions: [..1.17.6, 1.18.0..1.18.3]
  symptom: first manager was lost
  reason: An update from a client that predates fieldsV1 wipes the other managers.
  link: https://github.com/kubernetes/kubernetes/pull/91748
  measured: [1.17.2, 1.17.5, 1.18.2]

- behaviour: regressions/openapi-pod-ip-key
  versions: [1.30.0..1.30.4]
  symptom: optional keys of lists
  reason: The key of podIPs is optional in the OpenAPI document.
  link: https://github.com/kubernetes/kubernetes/pull/126057
  measured: [1.30.3]

- behaviour: regressions/pod-table-panic
  versions: [1.28.0..1.28.10, 1.29.0..1.29.5, 1.30.0..1.30.1]
  symptom: closed the connection with no reply
  reason: Printing a pod panics when its status names an init container that its spec lacks.
  link: https://github.com/kubernetes/kubernetes/pull/124906
  measured: [1.29.4]

- behaviour: regressions/poststart-sleep-panic
  versions: [1.32.0..1.32.2]
  symptom: closed the connection with no reply
  reason: Updating a pod panics when it has a postStart sleep and no preStop hook.
  link: https://github.com/kubernetes/kubernetes/pull/130496
  measured: [1.32.2]

- behaviour: regressions/scheduler-requeue-taint
  versions: [1.22.0..1.22.9, 1.23.0..1.23.6]
  symptom: waiting pod was not tried again
  reason: The scheduler misses the node update that makes a pod schedulable, and waits a minute or more.
  link: https://github.com/kubernetes/kubernetes/pull/109442
  measured: [1.22.4, 1.23.5]

- behaviour: regressions/service-finalizer-leaks-port
  versions: [1.23.0..1.25.14, 1.26.0..1.26.9, 1.27.0..1.27.6, 1.28.0..1.28.2]
  symptom: deleted Service still holds its port
  reason: A Service whose last finalizer goes through the status subresource keeps its address and ports.
  link: https://github.com/kubernetes/kubernetes/pull/120623
  measured: [1.23.5, 1.23.6, 1.24.3, 1.25.3]

- behaviour: regressions/sidecar-named-port
  versions: [1.29..1.32]
  symptom: sidecar's port is missing
  reason: The EndpointSlice controller doesn't look for named ports in sidecar containers.
  link: https://github.com/kubernetes/kubernetes/pull/128850
  measured: [1.32.2]

- behaviour: regressions/statefulset-apply-twice
  versions: [1.17.0..1.17.2]
  symptom: unchanged claim template was refused
  reason: A claim template loses its apiVersion and kind, so applying a StatefulSet a second time is refused.
  link: https://github.com/kubernetes/kubernetes/pull/87721
  measured: [1.17.2]

- behaviour: regressions/watch-one-namespace
  versions: [1.27.0..1.28.12, 1.29.0..1.29.7, 1.30.0..1.30.3]
  symptom: watch delivered nothing
  reason: A watch at /api/v1/watch/namespaces/NAME gets no events.
  link: https://github.com/kubernetes/kubernetes/pull/125145
  measured: [1.29.4, 1.30.3]

# Bugs that the rows of other areas meet.

- behaviour: components/kubeadm-image-repository
  versions: [1.21.0..1.21.1]
  symptom: team/coredns/coredns
  reason: kubeadm keeps CoreDNS in a folder of its own beneath a custom repository.
  link: https://github.com/kubernetes/kubernetes/pull/102502
