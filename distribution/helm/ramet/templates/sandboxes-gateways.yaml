{{- if .Values.sandboxes.enabled }}
{{- $gateways := .Values.sandboxes.gateways }}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ramet-sandbox-gateway
  labels: {{- include "ramet.labels" (list . "sandbox-gateway") | nindent 4 }}
spec:
  replicas: {{ $gateways.replicas }}
  selector:
    matchLabels: {{- include "ramet.selector" "sandbox-gateway" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ramet.labels" (list . "sandbox-gateway") | nindent 8 }}
      # A gateway reads its certificate as it starts.
      annotations: {ramet.dev/hosts: {{ join "," $gateways.hosts | quote }}}
    spec:
      {{- include "ramet.placement" . | nindent 6 }}
      {{- include "ramet.spread" "sandbox-gateway" | nindent 6 }}
      serviceAccountName: ramet-sandbox-gateway
      enableServiceLinks: false
      containers:
        - name: gateway
          {{- include "ramet.image" . | nindent 10 }}
          args:
            {{- include "ramet.sandboxCommand" . | nindent 12 }}
            - gateway
            - --tls=/etc/ramet/gateway
          env:
            - {name: RAMET_HOME, value: /home/ramet/state}
          {{- include "ramet.sandboxPort" . | nindent 10 }}
          securityContext: {{- include "ramet.restricted" . | nindent 12 }}
          resources: {{ toJson $gateways.resources }}
          volumeMounts:
            {{- include "ramet.sandboxMounts" . | nindent 12 }}
            - {name: gateway, mountPath: /etc/ramet/gateway, readOnly: true}
      volumes:
        {{- include "ramet.sandboxVolumes" . | nindent 8 }}
        - name: node
          secret:
            secretName: ramet-sandboxes
            items: [{key: tls.crt, path: tls.crt}, {key: owner.token, path: owner.token}]
        - name: gateway
          secret: {secretName: {{ $gateways.tlsSecret | default "ramet-sandboxes-tls" | quote }}}
---
apiVersion: v1
kind: Service
metadata:
  name: ramet-sandboxes
  labels: {{- include "ramet.labels" (list . "sandbox-gateway") | nindent 4 }}
  annotations: {{ toJson $gateways.service.annotations }}
spec:
  type: {{ $gateways.service.type }}
  selector: {{- include "ramet.selector" "sandbox-gateway" | nindent 4 }}
  ports:
    - {name: https, port: 443, targetPort: https}
---
{{ include "ramet.budget" (list . "sandbox-gateway") }}
{{- end }}
