apiVersion: v1
kind: Pod
metadata:
  name: {{ .Release.Name }}
spec:
  terminationGracePeriodSeconds: 1
  containers:
    - name: main
      image: {{ required "name an image" .Values.image }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ .Release.Namespace }}
  annotations: {word: {{ .Values.word | quote }}}
