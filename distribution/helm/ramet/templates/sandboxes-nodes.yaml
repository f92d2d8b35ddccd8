{{- if .Values.sandboxes.enabled }}
{{- $nodes := .Values.sandboxes.nodes }}
# A Deployment starts a pod's successor while that pod is still ending, so there is a place to move to.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: ramet-sandbox-node
  labels: {{- include "ramet.labels" (list . "sandbox-node") | nindent 4 }}
spec:
  replicas: {{ $nodes.replicas }}
  strategy:
    rollingUpdate: {maxSurge: 10%, maxUnavailable: 0}
  selector:
    matchLabels: {{- include "ramet.selector" "sandbox-node" | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "ramet.labels" (list . "sandbox-node") | nindent 8 }}
        ramet.dev/sandbox-node: ramet-sandboxes
    spec:
      {{- $tolerations := .Values.tolerations }}
      {{- range list "not-ready" "unreachable" }}
      {{- $tolerations = append $tolerations (dict "key" (print "node.kubernetes.io/" .) "operator" "Exists" "effect" "NoExecute" "tolerationSeconds" $nodes.lostAfterSeconds) }}
      {{- end }}
      {{- include "ramet.placement" (dict "Values" (merge (dict "tolerations" $tolerations) .Values)) | nindent 6 }}
      {{- include "ramet.spread" "sandbox-node" | nindent 6 }}
      serviceAccountName: ramet-sandbox-node
      enableServiceLinks: false
      terminationGracePeriodSeconds: {{ $nodes.drainSeconds }}
      containers:
        - name: node
          {{- include "ramet.image" . | nindent 10 }}
          args:
            {{- include "ramet.sandboxCommand" . | nindent 12 }}
            - node
            - --pod=$(POD)
            - --pool={{ $nodes.pool }}
            - --memory={{ $nodes.vmMemory | trimSuffix "i" | lower }}
            {{- range $name, $image := .Values.sandboxes.images }}
            - {{ printf "--image=%s=%s" $name $image | quote }}
            {{- end }}
            {{- range $name, $reference := .Values.sandboxes.snapshots }}
            - {{ printf "--snapshot=%s=%s" $name $reference | quote }}
            {{- end }}
          env:
            - {name: RAMET_HOME, value: /home/ramet/state}
            - {name: SETTINGS, value: {{ $nodes.settings | replace "$" "$$" | quote }}}
            - name: POD
              valueFrom: {fieldRef: {fieldPath: metadata.name}}
          {{- include "ramet.sandboxPort" . | nindent 10 }}
          securityContext:
            runAsNonRoot: true
            runAsUser: 1000
            runAsGroup: 1000
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
            # The runtime's own profiles forbid the namespaces and mounts with which Ramet confines each VMM.
            seccompProfile: {type: Unconfined}
            appArmorProfile: {type: Unconfined}
          resources: {{ toJson $nodes.resources }}
          volumeMounts:
            {{- include "ramet.sandboxMounts" . | nindent 12 }}
            - {name: tun, mountPath: /dev/net/tun}
            {{- if $nodes.registrySecret }}
            - {name: logins, mountPath: /home/ramet/.docker, readOnly: true}
            {{- end }}
      volumes:
        {{- include "ramet.sandboxVolumes" . | nindent 8 }}
        - name: node
          secret: {secretName: ramet-sandboxes}
        - name: tun
          hostPath: {path: /dev/net/tun, type: CharDevice}
        {{- with $nodes.registrySecret }}
        - name: logins
          secret:
            secretName: {{ quote . }}
            items: [{key: .dockerconfigjson, path: config.json}]
        {{- end }}
---
{{ include "ramet.budget" (list . "sandbox-node") }}
{{- end }}
