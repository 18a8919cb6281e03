# kind fills in the pod range where it finds "would you kindly template this file", and adds the variable
# CONTROL_PLANE_ENDPOINT where it finds "would you kindly patch this file".
apiVersion: v1
kind: ServiceAccount
metadata: {name: pod-network, namespace: kube-system}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: pod-network}
rules:
- {apiGroups: [""], resources: [nodes], verbs: [list, watch]}
# Our CoreDNS is newer than the one for which an old kubeadm makes a role.
- {apiGroups: [discovery.k8s.io], resources: [endpointslices], verbs: [list, watch]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: pod-network}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: pod-network}
subjects:
- {kind: ServiceAccount, name: pod-network, namespace: kube-system}
- {kind: ServiceAccount, name: coredns, namespace: kube-system}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: pod-network, namespace: kube-system}
spec:
  selector:
    matchLabels: {app: pod-network}
  template:
    metadata:
      labels: {app: pod-network}
    spec:
      hostNetwork: true
      serviceAccountName: pod-network
      priorityClassName: system-node-critical
      terminationGracePeriodSeconds: 0
      tolerations: [{operator: Exists}]
      containers:
      - name: pod-network
        image: "@pause@"
        command: [/kind/bin/pod-network]
        env:
        - {name: POD_RANGE, value: "{{ .PodSubnet }}"}
        - {name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}
        securityContext:
          capabilities: {add: [NET_ADMIN, NET_RAW]}
        volumeMounts:
        - {name: scripts, mountPath: /kind/bin, readOnly: true}
        - {name: kubectl, mountPath: /usr/bin/kubectl, readOnly: true}
        - {name: cni, mountPath: /etc/cni/net.d}
      volumes:
      - {name: scripts, hostPath: {path: /kind/bin}}
      - {name: kubectl, hostPath: {path: /usr/bin/kubectl}}
      - {name: cni, hostPath: {path: /etc/cni/net.d}}
