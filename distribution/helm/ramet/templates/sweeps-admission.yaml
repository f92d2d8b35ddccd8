{{- if .Values.sweeps.admissionPolicy }}
# The namespace must admit privileged pods, so the right to create Jobs would otherwise be root on its nodes.
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata:
  name: ramet-sweeps-{{ .Release.Namespace }}
  labels: {{- include "ramet.labels" (list . "sweep") | nindent 4 }}
spec:
  failurePolicy: Fail
  matchConstraints:
    namespaceSelector:
      matchLabels: {kubernetes.io/metadata.name: {{ .Release.Namespace | quote }}}
    resourceRules:
      - {apiGroups: [batch], apiVersions: [v1], resources: [jobs], operations: [CREATE]}
  matchConditions:
    - name: may-not-create-pods
      expression: "!authorizer.group('').resource('pods').namespace(request.namespace).check('create').allowed()"
    - name: is-not-the-cronjob-controller
      expression: request.userInfo.username != 'system:serviceaccount:kube-system:cronjob-controller'
  variables:
    - {name: pod, expression: object.spec.template.spec}
    - {name: containers, expression: "variables.pod.containers + variables.pod.?initContainers.orValue([])"}
  validations:
    - message: a sweep's pod uses none of the node's namespaces or ports
      expression: >-
        !variables.pod.?hostNetwork.orValue(false) && !variables.pod.?hostPID.orValue(false) && !variables.pod.?hostIPC.orValue(false) &&
        variables.containers.all(c, c.?ports.orValue([]).all(p, p.?hostPort.orValue(0) == 0))
    - message: a sweep's pod runs as the user and group 1000, with no capability and no way to gain one
      expression: >-
        !variables.pod.?securityContext.?seLinuxOptions.hasValue() && !variables.pod.?securityContext.?supplementalGroups.hasValue() &&
        variables.containers.all(c,
          c.?securityContext.?runAsUser.or(variables.pod.?securityContext.?runAsUser).orValue(0) == 1000 &&
          c.?securityContext.?runAsGroup.or(variables.pod.?securityContext.?runAsGroup).orValue(0) == 1000 &&
          !c.?securityContext.?allowPrivilegeEscalation.orValue(true) && !c.?securityContext.?privileged.orValue(false) &&
          'ALL' in c.?securityContext.?capabilities.?drop.orValue([]) && size(c.?securityContext.?capabilities.?add.orValue([])) == 0 &&
          !c.?securityContext.?seLinuxOptions.hasValue() && c.?securityContext.?procMount.orValue('Default') == 'Default')
    - message: a sweep's pod mounts only /dev/net/tun, the claim ramet-cache, empty folders, and secrets whose names do not begin with "ramet-"
      expression: >-
        variables.pod.?volumes.orValue([]).all(v, has(v.emptyDir) || v.?hostPath.?path.orValue('') == '/dev/net/tun' ||
          v.?persistentVolumeClaim.?claimName.orValue('') == 'ramet-cache' || !v.?secret.?secretName.orValue('ramet-').startsWith('ramet-'))
    - message: a sweep's pod has no service account's token, and no variable from a secret
      expression: >-
        !variables.pod.?automountServiceAccountToken.orValue(true) && variables.pod.?serviceAccountName.orValue('') in ['', 'default'] &&
        variables.containers.all(c, !has(c.envFrom) && c.?env.orValue([]).all(e, !e.?valueFrom.?secretKeyRef.hasValue()))
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata:
  name: ramet-sweeps-{{ .Release.Namespace }}
  labels: {{- include "ramet.labels" (list . "sweep") | nindent 4 }}
spec:
  policyName: ramet-sweeps-{{ .Release.Namespace }}
  validationActions: [Deny]
{{- end }}
