apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ramet-sweeps
  labels: {{- include "ramet.labels" (list . "sweep") | nindent 4 }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # For a registry's login.
  - {apiGroups: [""], resources: [secrets], verbs: [create, get, delete]}
  # To see whether there is a cache.
  - {apiGroups: [""], resources: [persistentvolumeclaims], resourceNames: [ramet-cache], verbs: [get]}
{{- with .Values.sweeps.subjects }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ramet-sweeps
  labels: {{- include "ramet.labels" (list $ "sweep") | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ramet-sweeps}
subjects: {{ toJson . }}
{{- end }}
