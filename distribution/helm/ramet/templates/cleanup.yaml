# After "helm uninstall" a DaemonSet empties each node's folder. Helm waits only for Jobs, so one waits for that.
{{- define "ramet.cleanupMetadata" -}}
name: ramet-cleanup
labels: {{- include "ramet.labels" (list (first .) "cleanup") | nindent 2 }}
annotations:
  helm.sh/hook: post-delete
  helm.sh/hook-weight: {{ last . | quote }}
  helm.sh/hook-delete-policy: before-hook-creation,hook-succeeded,hook-failed
{{- end }}
apiVersion: v1
kind: ServiceAccount
metadata: {{- include "ramet.cleanupMetadata" (list . 0) | nindent 2 }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {{- include "ramet.cleanupMetadata" (list . 0) | nindent 2 }}
rules:
  - {apiGroups: [apps], resources: [daemonsets], resourceNames: [ramet-cleanup], verbs: [get]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {{- include "ramet.cleanupMetadata" (list . 1) | nindent 2 }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: ramet-cleanup}
subjects:
  - {kind: ServiceAccount, name: ramet-cleanup, namespace: {{ .Release.Namespace | quote }}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {{- include "ramet.cleanupMetadata" (list . 1) | nindent 2 }}
spec:
  selector:
    matchLabels: {{- include "ramet.selector" "cleanup" | nindent 6 }}
  template:
    metadata:
      labels: {{- include "ramet.labels" (list . "cleanup") | nindent 8 }}
    spec:
      {{- include "ramet.placement" . | nindent 6 }}
      automountServiceAccountToken: false
      terminationGracePeriodSeconds: 1
      initContainers:
        - name: empty-folder
          {{- include "ramet.image" . | nindent 10 }}
          command: [rm, -rf, /node/cache, /node/new]
          securityContext: {{- include "ramet.root" "DAC_OVERRIDE" | nindent 12 }}
          resources: {{- include "ramet.smallResources" . | nindent 12 }}
          volumeMounts:
            - {name: node, mountPath: /node}
      containers:
        - name: done
          {{- include "ramet.image" . | nindent 10 }}
          args: [sleep, infinity]
          securityContext: {{- include "ramet.restricted" . | nindent 12 }}
          resources: {{- include "ramet.smallResources" . | nindent 12 }}
      volumes:
        - name: node
          hostPath: {path: {{ include "ramet.hostPath" . | quote }}, type: DirectoryOrCreate}
---
apiVersion: batch/v1
kind: Job
metadata: {{- include "ramet.cleanupMetadata" (list . 2) | nindent 2 }}
spec:
  activeDeadlineSeconds: 240
  template:
    metadata:
      labels: {{- include "ramet.labels" (list . "cleanup-wait") | nindent 8 }}
    spec:
      {{- include "ramet.placement" . | nindent 6 }}
      serviceAccountName: ramet-cleanup
      restartPolicy: OnFailure
      containers:
        - name: wait
          {{- include "ramet.image" . | nindent 10 }}
          args:
            - sh
            - -c
            - |
              cd /var/run/secrets/kubernetes.io/serviceaccount
              field() { echo "$status" | sed -n "s/^    \"$1\": \([0-9]*\).*/\1/p"; }
              until [ "$(field observedGeneration)" ] && [ "$(field numberReady)" = "$(field desiredNumberScheduled)" ]; do
                sleep 1
                status=$(curl --silent --show-error --fail --max-time 10 --cacert ca.crt --header "Authorization: Bearer $(cat token)" \
                  "https://kubernetes.default.svc/apis/apps/v1/namespaces/$(cat namespace)/daemonsets/ramet-cleanup?pretty=true")
              done
          securityContext: {{- include "ramet.restricted" . | nindent 12 }}
          resources: {{- include "ramet.smallResources" . | nindent 12 }}
