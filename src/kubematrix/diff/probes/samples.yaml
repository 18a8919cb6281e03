# The least that the server accepts of each kind, so that all else in its answer is a default.
parts:
  - &pod
    automountServiceAccountToken: false # its volume has a random name
    containers:
      - name: main
        image: example.invalid/main:1
        ports: [{containerPort: 80}]
        resources: {limits: {cpu: 100m}}
        readinessProbe: {httpGet: {port: 80}}
    volumes: [{name: settings, configMap: {name: settings}}]
  - &workload
    selector: {matchLabels: {app: sample}}
    template: {metadata: {labels: {app: sample}}, spec: *pod}
  - &job
    template: {spec: {<<: *pod, restartPolicy: Never}}
  - &claim
    accessModes: [ReadWriteOnce]
    resources: {requests: {storage: 1Gi}}
  - &webhooks
    - name: sample.example.invalid
      clientConfig: {service: {namespace: default, name: sample}}
      rules: [{apiGroups: [example.invalid], apiVersions: [v1], operations: [CREATE], resources: [samples]}]
      sideEffects: None
      admissionReviewVersions: [v1]

samples:
  - {apiVersions: [v1], kind: Pod, spec: *pod}
  - {apiVersions: [v1], kind: Namespace}
  - {apiVersions: [v1], kind: Node}
  - {apiVersions: [v1], kind: Service, spec: {ports: [{port: 80}], selector: {app: sample}}}
  - {apiVersions: [v1], kind: PersistentVolumeClaim, spec: *claim}
  - apiVersions: [v1]
    kind: PersistentVolume
    spec: {accessModes: [ReadWriteOnce], capacity: {storage: 1Gi}, csi: {driver: example.invalid, volumeHandle: a}}
  - {apiVersions: [v1], kind: LimitRange, spec: {limits: [{type: Container, max: {cpu: "1"}}]}}
  - {apiVersions: [apps/v1], kind: Deployment, spec: *workload}
  - {apiVersions: [apps/v1], kind: DaemonSet, spec: *workload}
  - apiVersions: [apps/v1]
    kind: StatefulSet
    spec: {<<: *workload, serviceName: sample, volumeClaimTemplates: [{metadata: {name: data}, spec: *claim}]}
  - {apiVersions: [batch/v1], kind: Job, spec: *job}
  - {apiVersions: [batch/v1, batch/v1beta1], kind: CronJob, spec: {schedule: 0 0 * * *, jobTemplate: {spec: *job}}}
  - apiVersions: [autoscaling/v2, autoscaling/v2beta2]
    kind: HorizontalPodAutoscaler
    spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: sample}, maxReplicas: 2, behavior: {}}
  - apiVersions: [policy/v1, policy/v1beta1]
    kind: PodDisruptionBudget
    spec: {minAvailable: 1, selector: {matchLabels: {app: sample}}}
  - {apiVersions: [networking.k8s.io/v1], kind: NetworkPolicy, spec: {podSelector: {}, ingress: [{ports: [{port: 80}]}]}}
  - apiVersions: [networking.k8s.io/v1]
    kind: Ingress
    spec: {defaultBackend: {service: {name: sample, port: {number: 80}}}}
  - {apiVersions: [storage.k8s.io/v1], kind: StorageClass, provisioner: example.invalid/sample}
  - {apiVersions: [storage.k8s.io/v1, storage.k8s.io/v1beta1], kind: CSIDriver, spec: {}}
  - {apiVersions: [scheduling.k8s.io/v1], kind: PriorityClass, value: 1}
  - {apiVersions: [admissionregistration.k8s.io/v1], kind: MutatingWebhookConfiguration, webhooks: *webhooks}
  - {apiVersions: [admissionregistration.k8s.io/v1], kind: ValidatingWebhookConfiguration, webhooks: *webhooks}
  - apiVersions: [apiextensions.k8s.io/v1]
    kind: CustomResourceDefinition
    metadata: {name: samples.example.invalid}
    spec:
      group: example.invalid
      scope: Namespaced
      names: {plural: samples, kind: Sample}
      versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
