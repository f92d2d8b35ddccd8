{{/* The start of a container's arguments. The daemon reads these files in its home, and links let it see a Secret change. */}}
{{- define "ramet.sandboxCommand" -}}
- sh
- -ec
- >-
  mkdir -p -m 700 "$RAMET_HOME";
  ln -sf /etc/ramet/node/owner.token "$RAMET_HOME/web.token";
  ln -sf /etc/ramet/tokens/tokens.json "$RAMET_HOME/tokens.json";
  printf '%s\n' "$SETTINGS" > "$RAMET_HOME/config.toml";
  exec ramet cluster "$@" --service ramet-sandboxes --node-tls /etc/ramet/node
- sh
{{- end }}

{{/* Fields of a container. */}}
{{- define "ramet.sandboxPort" -}}
ports:
  - {name: https, containerPort: 8443}
readinessProbe:
  httpGet: {port: https, path: /healthz, scheme: HTTPS}
  periodSeconds: 3
  timeoutSeconds: 5
{{- end }}

{{- define "ramet.sandboxMounts" -}}
- {name: home, mountPath: /home/ramet}
- {name: tmp, mountPath: /tmp}
- {name: node, mountPath: /etc/ramet/node, readOnly: true}
- {name: tokens, mountPath: /etc/ramet/tokens, readOnly: true}
{{- end }}

{{- define "ramet.sandboxVolumes" -}}
- {name: home, emptyDir: {}}
- {name: tmp, emptyDir: {}}
- name: tokens
  secret: {secretName: {{ .Values.sandboxes.tokensSecret | quote }}}
{{- end }}

{{/* A field of a pod. Takes the component's name. */}}
{{- define "ramet.spread" -}}
topologySpreadConstraints:
  - maxSkew: 1
    topologyKey: kubernetes.io/hostname
    whenUnsatisfiable: ScheduleAnyway
    labelSelector:
      matchLabels: {{- include "ramet.selector" . | nindent 8 }}
{{- end }}

{{/* Takes a list of the root and the component's name. */}}
{{- define "ramet.budget" -}}
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: ramet-{{ last . }}
  labels: {{- include "ramet.labels" . | nindent 4 }}
spec:
  maxUnavailable: 10%
  unhealthyPodEvictionPolicy: AlwaysAllow
  selector:
    matchLabels: {{- include "ramet.selector" (last .) | nindent 6 }}
{{- end }}
