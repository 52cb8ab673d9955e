# docs/kubernetes.md explains these.

image:
  repository: ""  # where you have pushed the container image
  tag: ""         # by default, the chart's appVersion
  pullPolicy: IfNotPresent
  pullSecrets: []

store: ""         # s3://BUCKET/PREFIX
s3Endpoint: ""    # empty for Amazon's
region: ""

# The name of a Secret of yours that has the keys below. Without one, the chart makes it from `secrets`.
existingSecret: ""
secrets:
  queue: ""  # postgresql://USER:PASSWORD@HOST/DATABASE
  aws-access-key-id: ""
  aws-secret-access-key: ""
  first-token: ""  # at least 24 letters and digits
  # These two may be left out. Like first-token, they are given only to the front ends.
  webhook-secret: ""
  oidc-client-secret: ""

# Lines of detonator.conf, for every pod. A list repeats its setting.
settings:
  engine: kvm

front:
  replicas: 2
  serviceType: ClusterIP
  tlsSecret: ""  # a Secret of type kubernetes.io/tls; with it, the front ends speak only HTTPS
  scratch: 20Gi
  resources:
    requests: {cpu: 500m, memory: 512Mi}
    limits: {memory: 8Gi}
  nodeSelector: {}
  tolerations: []

# What every pool has, unless it says otherwise.
workerDefaults:
  slots: 2  # tasks at once in each pod
  minReplicas: 1
  maxReplicas: 10
  tasksPerSlot: 2  # the queue's depth at which the autoscaler aims
  drainSeconds: 1800
  scratch: 30Gi
  resources:
    requests: {cpu: "2", memory: 3Gi}
    limits: {memory: 8Gi}
  nodeSelector: {}
  tolerations: []

# `images` are as `detonator image publish` prints them, or names alone for the latest. Every pool needs `server`.
# A pool scales by the tasks that need the image `scalesBy`; "auto" is those that no worker has looked at yet.
pools:
  server:
    images: [server]
    scalesBy: auto
  # windows:
  #   images: [server, windows]
  #   scalesBy: windows

autoscaling: true

# The names under which your device plugin offers /dev/kvm and /dev/net/tun.
devices:
  devices.kubevirt.io/kvm: 1
  devices.kubevirt.io/tun: 1
deviceGroups: []  # the number of the nodes' group kvm, unless everyone may open the device

# packaging/container/seccomp.json, below the kubelet's seccomp folder on every node.
seccompProfile: detonator.json
# The runtimes' own AppArmor profile forbids mounts, even in a jail. Set this to null if the nodes have no AppArmor.
appArmorProfile: {type: Unconfined}

networkPolicy:
  enabled: true
  # Egress rules: all that a worker may reach besides the cluster's DNS.
  database: {}  # as in {to: [{ipBlock: {cidr: 192.0.2.10/32}}], ports: [{port: 5432}]}
  bucket: {}
  dns:
    to:
      - namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: kube-system}}
        podSelector: {matchLabels: {k8s-app: kube-dns}}
    ports: [{port: 53, protocol: UDP}, {port: 53, protocol: TCP}]

monitoring:
  dashboard: false  # a ConfigMap that Grafana's sidecar picks up
  # For the Prometheus Operator: the name of a Secret whose key `token` is a read-only token.
  tokenSecret: ""
