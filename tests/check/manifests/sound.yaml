# Every version accepts all of this, though the server respells, omits, moves or lacks much of it.
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: refuses-everything}
webhooks:
  - name: all.example.com
    admissionReviewVersions: [v1]
    sideEffects: None
    failurePolicy: Fail
    clientConfig: {service: {namespace: nowhere, name: nothing}}
    rules: [{apiGroups: ["*"], apiVersions: ["*"], operations: ["*"], resources: ["*"]}]
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: respelt, namespace: undefined, creationTimestamp: null, annotations: {}}
spec:
  serviceName: a
  replicas: 2.0
  selector: {matchLabels: &labels {app: a}}
  template:
    metadata:
      labels: {<<: *labels, since: 2024-01-01, empty: ""}
    spec:
      hostNetwork: false
      tolerations: []
      nodeSelector: {}
      affinity: null
      priorityClassName: ""
      containers:
        - name: main
          image: busybox
          tty: false
          ports: [{containerPort: 80, hostPort: 0}]
          env: [{name: EMPTY, value: ""}, {name: TIME, value: 12:30}]
          readinessProbe: {tcpSocket: {port: 80}, initialDelaySeconds: 0, periodSeconds: 0}
          resources:
            requests: {cpu: 0.5, memory: 1024Mi, ephemeral-storage: 1e3}
            limits: {cpu: 1000m, memory: 1.5Gi}
      volumes: [{name: a, configMap: {name: a, defaultMode: 0644}}]
  volumeClaimTemplates:
    - metadata: {name: data}
      spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1000M}}}
---
apiVersion: v1
kind: Pod
metadata: {generateName: refers-to-much-, namespace: undefined}
spec:
  serviceAccountName: undefined
  priorityClassName: undefined
  runtimeClassName: undefined
  tolerations: [{key: a, operator: Exists}]
  containers: [{name: main, image: busybox}]
---
apiVersion: v1
kind: Secret
metadata: {name: moved}
stringData: {a: text}
data:
  b: |
    aGVsbG8g
    d29ybGQ=
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: view, namespace: ignored}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: v1
kind: Namespace
metadata: {name: default}
---
apiVersion: v1
kind: List
items:
  - apiVersion: v1
    kind: Service
    metadata:
      name: exported
      namespace: default
      uid: 6f1c2c0e-52a5-4c5e-9d0e-0a1b2c3d4e5f
      resourceVersion: "812"
      creationTimestamp: "2024-01-01T00:00:00Z"
    spec: {clusterIP: 172.20.3.4, ports: [{port: 80, protocol: TCP, targetPort: 80}], type: ClusterIP}
    status: {loadBalancer: {}}
  - apiVersion: batch/v1
    kind: Job
    metadata: {name: exported, uid: 0b7e3c1a-0000-4000-8000-000000000001, resourceVersion: "9", generation: 4}
    spec:
      selector: {matchLabels: {controller-uid: 0b7e3c1a-0000-4000-8000-000000000001}}
      template:
        metadata: {labels: {controller-uid: 0b7e3c1a-0000-4000-8000-000000000001, job-name: exported}}
        spec: {restartPolicy: Never, containers: [{name: main, image: busybox}]}
    status: {succeeded: 1}
---
apiVersion: example.net/v1
kind: Converted
metadata: {name: before-its-crd}
spec: {old: false}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: converteds.example.net}
spec:
  group: example.net
  scope: Cluster
  preserveUnknownFields: false
  names: {kind: Converted, plural: converteds}
  conversion:
    strategy: Webhook
    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {namespace: nowhere, name: nothing}}}
  versions:
    - name: v1
      served: true
      storage: false
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {old: {type: boolean}}}}}
    - name: v2
      served: true
      storage: true
      schema:
        openAPIV3Schema: {type: object, properties: {spec: {type: object, properties: {new: {type: boolean}}}}}
status: {acceptedNames: {kind: "", plural: ""}, conditions: [], storedVersions: []}
