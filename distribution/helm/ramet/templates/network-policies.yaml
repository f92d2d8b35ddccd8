{{- if .Values.networkPolicy.enabled }}
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ramet-cache
  labels: {{- include "ramet.labels" (list . "cache") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "ramet.selector" "cache" | nindent 6 }}
  policyTypes: [Ingress, Egress]
  ingress:
    - ports: [{port: metrics}]
      from: {{ toJson .Values.metrics.from }}
---
# A sweep's pods serve nothing. They must reach the registry, whose address the chart does not know.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: ramet-sweeps
  labels: {{- include "ramet.labels" (list . "sweep") | nindent 4 }}
spec:
  podSelector:
    matchLabels: {{- include "ramet.selector" "sweep" | nindent 6 }}
  policyTypes: [Ingress]
{{- end }}
