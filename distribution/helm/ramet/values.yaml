# README.md explains each value.

# Ramet's image, as distribution/Containerfile builds it. There is no default.
image: ""
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The nodes that run clones.
nodeSelector: {}
tolerations: []

cache:
  # On each node. By default /var/lib/ramet-NAMESPACE.
  hostPath: ""
  maxSize: 20Gi
  resources:
    requests: {cpu: 10m, memory: 192Mi}
    limits: {memory: 512Mi}

sweeps:
  # Who may run sweeps, as the subjects of a RoleBinding.
  subjects: []
  # Whether their Jobs may have no more rights than a sweep's.
  admissionPolicy: true

metrics:
  annotations: true
  # Who may read them, as the peers of a NetworkPolicy. Empty admits all.
  from: []

networkPolicy:
  enabled: true
