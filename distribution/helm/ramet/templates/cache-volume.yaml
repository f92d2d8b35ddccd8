# One volume whose path is on every node, so each pod gets its own node's folder. A claim binds it in one namespace.
apiVersion: v1
kind: PersistentVolume
metadata:
  name: ramet-cache-{{ .Release.Namespace }}
  labels: {{- include "ramet.labels" (list . "cache") | nindent 4 }}
spec:
  # Kubernetes demands a size, enforces none, and lets this kind of claim never change it.
  capacity: {storage: 1Gi}
  accessModes: [ReadWriteMany]
  storageClassName: ""
  persistentVolumeReclaimPolicy: Retain
  claimRef: {namespace: {{ .Release.Namespace | quote }}, name: ramet-cache}
  # On a new node a pod waits until the DaemonSet has made the folder.
  hostPath: {path: "{{ include "ramet.hostPath" . }}/cache", type: Directory}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: ramet-cache
  labels: {{- include "ramet.labels" (list . "cache") | nindent 4 }}
spec:
  accessModes: [ReadWriteMany]
  storageClassName: ""
  volumeName: ramet-cache-{{ .Release.Namespace }}
  resources:
    requests: {storage: 1Gi}
