# One server and its Postgres. See docs/deploy.md.
name: plumbgate

x-plumbgate: &plumbgate
  image: plumbgate:local
  read_only: true
  tmpfs: [/tmp]
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_DB: plumbgate
      POSTGRES_USER: plumbgate_owner
      POSTGRES_PASSWORD: &owner-password ${PLUMBGATE_DB_OWNER_PASSWORD:?set it in deploy/.env}
      POSTGRES_INITDB_ARGS: --data-checksums
      PLUMBGATE_DB_PASSWORD: &server-password ${PLUMBGATE_DB_PASSWORD:?set it in deploy/.env}
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./server-role.sql:/docker-entrypoint-initdb.d/server-role.sql:ro
    healthcheck:
      # Over TCP, which stays closed until the first start has made the role.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=plumbgate_owner, --dbname=plumbgate]
      interval: 2s
      retries: 60

  # Only this short-lived container has the owner's password.
  migrate:
    <<: *plumbgate
    # Only one service builds: two that build one tag can fail the first start.
    build:
      context: ..
      dockerfile: deploy/Dockerfile
    command: [migrate, --grant, plumbgate_server]
    environment:
      DATABASE_URL: postgres://plumbgate_owner@postgres/plumbgate
      PGPASSWORD: *owner-password
    depends_on:
      postgres: {condition: service_healthy}

  server:
    <<: *plumbgate
    pull_policy: never
    restart: unless-stopped
    stop_grace_period: 45s
    environment:
      DATABASE_URL: postgres://plumbgate_server@postgres/plumbgate
      PGPASSWORD: *server-password
      PLUMBGATE_PUBLIC_URL: ${PLUMBGATE_PUBLIC_URL:?set it in deploy/.env to the https address at which GitHub or GitLab reaches this server}
      PLUMBGATE_METRICS_LISTEN: ":9090"
      # These are passed on only if they are set.
      PLUMBGATE_GITHUB_URL:
      PLUMBGATE_GITHUB_ACCOUNTS:
      PLUMBGATE_GITLAB_URL:
      PLUMBGATE_GITLAB_GROUPS:
      PLUMBGATE_GITLAB_TOKEN:
      PLUMBGATE_GITLAB_WEBHOOK_SECRET:
      PLUMBGATE_GITLAB_CLIENT_ID:
      PLUMBGATE_GITLAB_CLIENT_SECRET:
      PLUMBGATE_SIGNING_KMS_KEY:
      PLUMBGATE_FEED_URL:
      PLUMBGATE_FEED_SECRET:
      PLUMBGATE_SLACK_WEBHOOK_URL:
      PLUMBGATE_BEDROCK_MODEL:
      AWS_REGION:
      AWS_ACCESS_KEY_ID:
      AWS_SECRET_ACCESS_KEY:
      AWS_SESSION_TOKEN:
      AWS_BEARER_TOKEN_BEDROCK:
    ports:
      # Loopback only: put a proxy that speaks TLS in front.
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    depends_on:
      migrate: {condition: service_completed_successfully}

volumes:
  postgres:
  data:
