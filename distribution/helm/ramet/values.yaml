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

# docs/kubernetes-sandboxes.md explains these.
sandboxes:
  enabled: false
  tokensSecret: ramet-tokens
  # By a template's name, what every node pulls for it.
  images: {}
  snapshots: {}
  gateways:
    replicas: 2
    tlsSecret: ""
    hosts: []
    service: {type: ClusterIP, annotations: {}}
    from: []
    resources:
      requests: {cpu: 100m, memory: 256Mi}
      limits: {memory: 1Gi}
  nodes:
    replicas: 2
    vmMemory: 7Gi
    pool: 0
    drainSeconds: 600
    lostAfterSeconds: 30
    # Lines of config.toml, and a Secret of the type kubernetes.io/dockerconfigjson.
    settings: ""
    registrySecret: ""
    resources:
      requests: {cpu: 1, memory: 8Gi, ephemeral-storage: 10Gi}
      limits: {memory: 8Gi}
