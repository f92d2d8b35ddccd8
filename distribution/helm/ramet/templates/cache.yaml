apiVersion: apps/v1
kind: DaemonSet
metadata:
  name: ramet-cache
  labels: {{- include "ramet.labels" (list . "cache") | nindent 4 }}
spec:
  selector:
    matchLabels: {{- include "ramet.selector" "cache" | nindent 6 }}
  # Clones do not depend on it, so an upgrade need not go node by node.
  updateStrategy:
    rollingUpdate: {maxUnavailable: 100%}
  template:
    metadata:
      labels: {{- include "ramet.labels" (list . "cache") | nindent 8 }}
      annotations: {{- include "ramet.metricsAnnotations" (list . 9464) | nindent 8 }}
    spec:
      {{- include "ramet.placement" . | nindent 6 }}
      automountServiceAccountToken: false
      initContainers:
        - name: make-folder
          {{- include "ramet.image" . | nindent 10 }}
          # The folder gets its name only once it has its owner.
          command: [sh, -ec, "cd /node; [ ! -d cache ] || exit 0; [ -d new ] || mkdir -m 700 new; chown 1000:1000 new; mv new cache"]
          workingDir: /
          securityContext: {{- include "ramet.root" "CHOWN" | nindent 12 }}
          resources: {{- include "ramet.smallResources" . | nindent 12 }}
          volumeMounts:
            - {name: node, mountPath: /node}
      containers:
        - name: cache
          {{- include "ramet.image" . | nindent 10 }}
          args: [ramet, pod, cache, --max-size, {{ .Values.cache.maxSize | trimSuffix "i" | lower | quote }}, --metrics-port, "9464", /cache]
          ports:
            - {name: metrics, containerPort: 9464}
          readinessProbe:
            tcpSocket: {port: metrics}
            periodSeconds: 5
          securityContext: {{- include "ramet.restricted" . | nindent 12 }}
          resources: {{ toJson .Values.cache.resources }}
          volumeMounts:
            - {name: node, mountPath: /cache, subPath: cache}
            - {name: home, mountPath: /home/ramet}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: node
          hostPath: {path: {{ include "ramet.hostPath" . | quote }}, type: DirectoryOrCreate}
        - {name: home, emptyDir: {}}
        - {name: tmp, emptyDir: {}}
