# Each object has one kind of fault. "<- VERDICT..." marks its line, and says what 1.22 and 1.34 make of it.
apiVersion: policy/v1beta1 # <- warned not-served
kind: PodDisruptionBudget
metadata: {name: removed-api}
spec: {minAvailable: 1}
---
apiVersion: extensions/v1beta1 # <- not-served not-served
kind: Ingress
metadata: {name: moved-api}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: gated-deep-down}
spec:
  schedule: "@daily"
  jobTemplate:
    spec:
      template:
        spec:
          restartPolicy: Never
          containers:
            - {name: first, image: busybox}
            - name: second
              image: busybox
              lifecycle:
                preStop: {exec: {command: [sync]}}
                stopSignal: SIGUSR1 # <- dropped dropped
---
apiVersion: v1
kind: Pod
metadata: {name: gated-and-reset}
spec:
  containers:
    - name: main
      image: busybox
      securityContext:
        procMount: Unmasked # <- dropped rejected
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: misspelt}
spec:
  selector: &selector {matchLabels: {app: a}}
  template:
    metadata: {labels: {app: a}}
    spec:
      containers:
        - name: main
          image: busybox
          imagePullPolicyy: Always # <- dropped rejected
---
apiVersion: v1
kind: Pod
metadata: {name: misspelt-and-false}
spec:
  automountServiceAcountToken: false # <- dropped rejected
  containers: [{name: main, image: busybox}]
---
apiVersion: v1
kind: Pod
metadata: {name: number-for-text}
spec:
  containers:
    - name: main
      image: busybox
      env:
        - {name: A, value: "1"}
        - {name: B, value: on} # <- rejected rejected
---
apiVersion: v1
kind: Service
metadata: {name: invalid}
spec:
  ports:
    - {name: a, port: 80}
    - name: b
      port: 70000 # <- rejected rejected
      targetPort: 80
---
apiVersion: v1
kind: Secret
metadata: {name: not-base64}
data:
  tls.key: hunter2-is-the-password # <- rejected rejected
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: bad-namespace
  namespace: ../x # <- rejected rejected
---
apiVersion: v1
kind: ConfigMap
metadata: {name: repeated-key}
data:
  a: one
  a: two # <- warned warned
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: breaks-a-cel-rule}
spec: {min: 3, max: 2} # <- accepted rejected
---
apiVersion: example.com/v1
kind: Widget
metadata: {name: pruned}
spec:
  min: 1
  max: 2
  maxx: 0 # <- dropped rejected
---
apiVersion: example.com/v2 # <- not-served not-served
kind: Widget
metadata: {name: unknown-version}
---
apiVersion: example.org/v1 # <- not-served not-served
kind: Gadget
metadata: {name: no-crd}
---
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: widgets.example.com}
spec:
  group: example.com
  scope: Namespaced
  names: {kind: Widget, plural: widgets}
  versions:
    - name: v1
      served: true
      storage: true
      schema:
        openAPIV3Schema:
          type: object
          properties:
            spec:
              type: object
              properties: {min: {type: integer}, max: {type: integer}}
              x-kubernetes-validations: [{rule: self.min <= self.max}] # <- dropped accepted
---
apiVersion: v1 # <- accepted rejected
kind: Pod
metadata: {name: not-restricted, namespace: strict}
spec: {containers: [{name: main, image: busybox}]}
---
apiVersion: v1
kind: Namespace
metadata:
  name: strict
  labels: {pod-security.kubernetes.io/enforce: restricted}
