# Tests share a cluster, so each has a configuration of its own, which selects its namespace alone.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata:
  name: {{ namespace }}
webhooks:
  - name: greetings.example.com
    clientConfig: {{ client_config | tojson }}
    namespaceSelector:
      matchLabels: {greetings: {{ namespace }}}
    rules:
      - {apiGroups: [example.com], apiVersions: [v1], resources: [greetings], operations: [CREATE]}
    admissionReviewVersions: [v1]
    sideEffects: None
    timeoutSeconds: 30
