{{- if .Values.sandboxes.enabled }}
{{- $old := lookup "v1" "Secret" .Release.Namespace "ramet-sandboxes" }}
# What the service's pods know each other by. An upgrade keeps it, since old pods hand their sandboxes to new ones.
apiVersion: v1
kind: Secret
metadata:
  name: ramet-sandboxes
  labels: {{- include "ramet.labels" (list . "sandbox-node") | nindent 4 }}
{{- if $old }}
data: {{ toJson $old.data }}
{{- else }}
{{- $node := genSelfSignedCert "ramet-sandbox-node" nil nil 3650 }}
data:
  tls.crt: {{ b64enc $node.Cert }}
  tls.key: {{ b64enc $node.Key }}
  owner.token: {{ randAlphaNum 48 | b64enc }}
{{- end }}
{{- if not .Values.sandboxes.gateways.tlsSecret }}
{{- $own := printf "ramet-sandboxes.%s.svc" .Release.Namespace }}
{{- $hosts := concat (list $own (print $own ".cluster.local") "ramet-sandboxes" "localhost") .Values.sandboxes.gateways.hosts }}
{{- $old := lookup "v1" "Secret" .Release.Namespace "ramet-sandboxes-tls" }}
---
apiVersion: v1
kind: Secret
metadata:
  name: ramet-sandboxes-tls
  labels: {{- include "ramet.labels" (list . "sandbox-gateway") | nindent 4 }}
  annotations: {ramet.dev/hosts: {{ join "," $hosts | quote }}}
type: kubernetes.io/tls
{{- if eq (dig "metadata" "annotations" "ramet.dev/hosts" "" $old) (join "," $hosts) }}
data: {{ toJson $old.data }}
{{- else }}
{{- $names := $hosts }}
{{- range $hosts }}{{ $names = append $names (print "*." .) }}{{ end }}
{{- $authority := genCA "Ramet's sandboxes" 3650 }}
{{- $gateway := genSignedCert $own nil $names 3650 $authority }}
data:
  ca.crt: {{ b64enc $authority.Cert }}
  tls.crt: {{ b64enc $gateway.Cert }}
  tls.key: {{ b64enc $gateway.Key }}
{{- end }}
{{- end }}
{{- end }}
