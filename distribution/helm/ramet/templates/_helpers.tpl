{{/* Names are fixed, since pods ask for the claim by its name. So a namespace has one release. */}}

{{/* Takes the component's name. */}}
{{- define "ramet.selector" -}}
app.kubernetes.io/name: ramet
app.kubernetes.io/component: {{ . }}
{{- end }}

{{/* Takes a list of the root and the component's name. */}}
{{- define "ramet.labels" -}}
{{ include "ramet.selector" (last .) }}
app.kubernetes.io/instance: {{ (first .).Release.Name | quote }}
app.kubernetes.io/managed-by: {{ (first .).Release.Service }}
{{- end }}

{{/* Fields of a container. */}}
{{- define "ramet.image" -}}
image: {{ required "name Ramet's image with --set image=REFERENCE" .Values.image | quote }}
imagePullPolicy: {{ .Values.imagePullPolicy }}
{{- end }}

{{/* Fields of a pod that belongs on the nodes that run clones. */}}
{{- define "ramet.placement" -}}
nodeSelector: {{ merge (dict "kubernetes.io/os" "linux") .Values.nodeSelector | toJson }}
tolerations: {{ toJson .Values.tolerations }}
imagePullSecrets: {{ toJson .Values.imagePullSecrets }}
{{- end }}

{{/* The security context of a container that runs no VM. */}}
{{- define "ramet.restricted" -}}
runAsNonRoot: true
runAsUser: 1000
runAsGroup: 1000
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* That of a container that runs as root, to tend a folder of the node. Takes its one capability. */}}
{{- define "ramet.root" -}}
runAsUser: 0
runAsGroup: 0
allowPrivilegeEscalation: false
readOnlyRootFilesystem: true
capabilities: {drop: [ALL], add: [{{ . }}]}
seccompProfile: {type: RuntimeDefault}
{{- end }}

{{/* The resources of a container that runs a few lines of shell. */}}
{{- define "ramet.smallResources" -}}
requests: {cpu: 10m, memory: 16Mi}
limits: {memory: 128Mi}
{{- end }}

{{/* Annotations of a pod. Takes a list of the root and the port. */}}
{{- define "ramet.metricsAnnotations" -}}
{{- if (first .).Values.metrics.annotations -}}
prometheus.io/scrape: "true"
prometheus.io/port: {{ last . | quote }}
prometheus.io/path: /metrics
{{- end }}
{{- end }}

{{- define "ramet.hostPath" -}}
{{ .Values.cache.hostPath | default (printf "/var/lib/ramet-%s" .Release.Namespace) }}
{{- end }}
