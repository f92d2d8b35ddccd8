{{- if .Values.sandboxes.enabled }}
# It owns the leases that the pods make, so Kubernetes removes those with it.
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: ramet-sandboxes
  labels: {{- include "ramet.labels" (list . "sandbox-gateway") | nindent 4 }}
{{- $leases := dict "sandbox-node" (list "get" "list" "create" "update" "patch" "delete") "sandbox-gateway" (list "get" "list" "watch" "create" "update" "patch" "delete") }}
{{- $pods := dict "sandbox-node" (list "list") "sandbox-gateway" (list "get" "list" "watch") }}
{{- range $component, $verbs := $leases }}
---
apiVersion: v1
kind: ServiceAccount
metadata:
  name: ramet-{{ $component }}
  labels: {{- include "ramet.labels" (list $ $component) | nindent 4 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: ramet-{{ $component }}
  labels: {{- include "ramet.labels" (list $ $component) | nindent 4 }}
rules:
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: {{ toJson $verbs }}}
  - {apiGroups: [""], resources: [pods], verbs: {{ get $pods $component | toJson }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: ramet-{{ $component }}
  labels: {{- include "ramet.labels" (list $ $component) | nindent 4 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ramet-{{ $component }}}
subjects:
  - {kind: ServiceAccount, name: ramet-{{ $component }}, namespace: {{ $.Release.Namespace | quote }}}
{{- end }}
{{- end }}
