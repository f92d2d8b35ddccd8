apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ramet-sweeps
  labels: {{- include "ramet.labels" (list . "sweep") | nindent 4 }}
rules:
  - {apiGroups: [batch], resources: [jobs], verbs: [create, get, list, watch, delete]}
  - {apiGroups: [""], resources: [pods], verbs: [get, list, watch]}
  - {apiGroups: [""], resources: [pods/log], verbs: [get]}
  # Only they say that a quota or a security standard refuses a Job's pods.
  - {apiGroups: [""], resources: [events], verbs: [list]}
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
