{{- if and .Values.sandboxes.enabled .Values.networkPolicy.enabled }}
# Egress is left open: the chart knows neither the API server's address nor the registries', and each sandbox has its own policy.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ramet-sandbox-node
  labels: {{- include "ramet.labels" (list . "sandbox-node") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "ramet.selector" "sandbox-node" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: https}]
      from:
        - podSelector:
            matchLabels: {{- include "ramet.selector" "sandbox-gateway" | nindent 14 }}
        - podSelector:
            matchLabels: {{- include "ramet.selector" "sandbox-node" | nindent 14 }}
        {{- range .Values.metrics.from }}
        - {{ toJson . }}
        {{- end }}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ramet-sandbox-gateway
  labels: {{- include "ramet.labels" (list . "sandbox-gateway") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "ramet.selector" "sandbox-gateway" | nindent 6 }}
  policyTypes: [Ingress]
  ingress:
    - ports: [{port: https}]
      from: {{ toJson .Values.sandboxes.gateways.from }}
{{- end }}
