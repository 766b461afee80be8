image:
  # No image is published. Build deploy/Dockerfile and push it to your own registry.
  repository: warren
  # Empty is the chart's appVersion.
  tag: ""
  pullPolicy: IfNotPresent
  pullSecrets: []

nodeTaint:
  # false: never add a taint, and block drains.
  enabled: true

# Each is the flag of the same name in `warren --help`. An empty one is not set.
settings:
  kubeconfig: ""
  context: ""
  # A pod cannot learn its cluster's name, so give it here.
  clusterName: ""
  demo: false
  demoRabbits: 64
  host: 0.0.0.0
  port: 3000
  publicUrl: ""
  # The Service's names are added.
  allowedHosts: []
  trustProxy: false
  # For one start, after the cluster has been rebuilt.
  adoptCluster: false
  dataDir: /var/lib/warren
  readOnly: false
  settle: 10s
  kubeAuditLog: ""
  fluxMarksComputes: drain
  stuckAfter: 30m
  longestJob: 14d
  keepJobs: 90d
  link: []
  # Mount it with extraVolumes and extraVolumeMounts. A file mounted with subPath never changes.
  usersFile: ""
  # Such as "cabinet=x1002:rabbit[1-8]".
  label: []

  maxSimultaneousCordon: -1
  maxSimultaneousCordonForLabels: []
  maxSimultaneousCordonForTaints: []
  # Every Warren on a cluster must use the same one.
  leaseNamespace: default
  usePreferredNoScheduleTaint: false
  drainBuffer: 0s

  # The percentage of its rated life from which a drive is a problem.
  wornAt: 90

  comeUpWithin: 20m
  healthyFor: 2m
  dueWarning: 2h
  # Any of force, override and a number of rabbits.
  requireApproval: []
  approvalExpires: 24h

  onCondition: []
  onConditionAction: disable
  onConditionDryRun: false

  drainScope: node
  managedNamespaces: [nnf-system, nnf-dm-system]

  auth: cluster
  sessionLifetime: 8h
  oidcIssuer: ""
  oidcClientId: ""
  # Goes into a Secret.
  oidcClientSecret: ""
  oidcScopes: [openid, profile, email]
  oidcUsernameClaim: sub
  oidcUsernamePrefix: "oidc:"
  oidcGroupsClaim: groups
  oidcGroupsPrefix: "oidc:"

  # Each is NAME=URL or NAME=URL,TOKEN_FILE. Mount the token files with extraVolumes and extraVolumeMounts.
  peer: []
  allowPlainHttp: false

  # Goes into a Secret.
  webhookUrl: ""
  logLevel: info

# A Secret of your own, with any of WARREN_OIDC_CLIENT_SECRET, WARREN_WEBHOOK_URL and WARREN_TOKEN.
existingSecret: ""

# Whom to bind to each ClusterRole, such as {kind: Group, name: "oidc:storage-admins"}.
roles:
  viewers: []
  operators: []
  # Operators who may also override limits and pause rules.
  supervisors: []
  # The account of `warren watch-flux`.
  reporters: []
  # The same, where it has --manage-computes.
  drainers: []
  # The account of `warren worker`.
  workers: []

persistence:
  size: 2Gi
  # Empty is the cluster's default. SQLite needs a local or block volume, not NFS.
  storageClass: ""
  existingClaim: ""

service:
  type: ClusterIP
  port: 80

# Its host is that of settings.publicUrl.
ingress:
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

resources:
  requests: { cpu: 100m, memory: 512Mi }
  limits: { memory: 2Gi }

podSecurityContext:
  runAsNonRoot: true
  runAsUser: 1000
  runAsGroup: 1000
  fsGroup: 1000
  seccompProfile: { type: RuntimeDefault }

podAnnotations: {}
nodeSelector: {}
tolerations: []
affinity: {}
extraEnv: []
extraVolumes: []
extraVolumeMounts: []
