# The image built from deploy/Dockerfile, with its tag or digest. Required.
image: ""
imagePullSecrets: []

replicas: 2

# The https address at which GitHub, GitLab and people reach the server. Required.
publicURL: ""

github:
  # Turn this off to serve GitLab alone.
  enabled: true
  # An Enterprise Server's root. Empty for github.com.
  url: ""
  # The accounts to serve. Empty for the App's owner alone.
  accounts: []

gitlab:
  # The top-level groups to serve. Empty for no GitLab.
  groups: []
  # A self-managed GitLab's root. Empty for gitlab.com.
  url: ""

# The ARN of the ledger's root key in AWS KMS. Empty for the Secret's signing-key.
# See "A root key in AWS KMS" in docs/ledger.md before you change it.
signingKMSKey: ""

# The name of a Secret with these keys:
#   database-url    as a role that does not own the tables
#   signing-key     the ledger's Ed25519 key, which all replicas share; not with signingKMSKey
# For GitHub:
#   app-id, app-key, webhook-secret, client-id, client-secret
# For GitLab:
#   gitlab-token, gitlab-webhook-secret
#   gitlab-client-id, gitlab-client-secret    only for signing in to the console
# Optional, for the feed of events and for Slack:
#   feed-url, feed-secret, slack-webhook-url
secret: plumbgate

migrate:
  # The name of a Secret whose database-url is that of the tables' owner. Only
  # the job that runs before each install and upgrade reads it.
  secret: plumbgate-owner
  # The role in the server's own database-url.
  grant: plumbgate_server

# The disk for fetched repositories, in each replica.
cacheMB: 10240

# More variables for the server, such as PLUMBGATE_BEDROCK_MODEL and AWS_REGION.
env: []

serviceAccount:
  # For example eks.amazonaws.com/role-arn, to reach KMS or Bedrock.
  annotations: {}

ingress:
  # Routes the host of publicURL to the server.
  enabled: false
  className: ""
  annotations: {}
  tlsSecret: ""

resources:
  requests: {cpu: 500m, memory: 512Mi}
  limits: {memory: 4Gi}

podAnnotations: {}
nodeSelector: {}
tolerations: []
