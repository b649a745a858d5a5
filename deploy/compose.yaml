# Graft on a production Temporal server. Settings go in deploy/.env: see docs/operating.md.
name: graft

x-graft: &graft
  build: { context: .., dockerfile: deploy/Dockerfile }
  restart: unless-stopped
  stop_grace_period: 35s
  env_file: [{ path: .env, required: false }]
  environment:
    GRAFT_SECRET_KEY: ${GRAFT_SECRET_KEY:?put the output of "openssl rand -hex 32" in deploy/.env}
    GRAFT_URL: ${GRAFT_URL:-http://localhost:${GRAFT_PORT:-3000}}
    GRAFT_PORT: 3000
    DATABASE_URL: postgres://graft:${POSTGRES_PASSWORD:?put the output of "openssl rand -hex 24" in deploy/.env}@postgres/graft
    TEMPORAL_ADDRESS: temporal:7233
    TEMPORAL_UI_URL: http://temporal-ui:8080/temporal
  depends_on:
    temporal-namespace: { condition: service_completed_successfully }

x-temporal-tools: &temporal-tools
  image: temporalio/admin-tools:1.30.1
  restart: on-failure
  entrypoint: [sh, -euc]

services:
  api:
    <<: *graft
    command: [serve, --only, api]
    # Loopback alone: put your TLS proxy in front.
    ports: ["127.0.0.1:${GRAFT_PORT:-3000}:3000"]
    healthcheck:
      test: [CMD, curl, -fsS, "http://localhost:3000/healthz"]
      start_period: 60s

  worker:
    <<: *graft
    command: [serve, --only, worker]
    # The jail for a copy's tests makes user namespaces and mounts /proc, which Docker's defaults forbid.
    security_opt: [seccomp=unconfined, apparmor=unconfined, systempaths=unconfined, no-new-privileges]
    cap_drop: [ALL]

  postgres:
    image: postgres:18
    restart: unless-stopped
    command: [postgres, -c, max_connections=300]
    environment:
      POSTGRES_USER: graft
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes: ["postgres:/var/lib/postgresql"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, graft]
      interval: 2s
      retries: 60

  temporal-schema:
    <<: *temporal-tools
    environment:
      SQL_PASSWORD: ${POSTGRES_PASSWORD}
    command:
      - |
        for store in temporal:temporal visibility:temporal_visibility; do
          sql="temporal-sql-tool --plugin postgres12 --ep postgres -p 5432 -u graft --db $${store#*:}"
          update="$$sql update-schema -d /etc/temporal/schema/postgresql/v12/$${store%:*}/versioned"
          $$update || { $$sql create && $$sql setup-schema -v 0.0 && $$update; }
        done
    depends_on:
      postgres: { condition: service_healthy }

  temporal:
    image: temporalio/server:1.30.1
    restart: unless-stopped
    environment:
      DB: postgres12
      POSTGRES_SEEDS: postgres
      POSTGRES_USER: graft
      POSTGRES_PWD: ${POSTGRES_PASSWORD}
      BIND_ON_IP: 0.0.0.0
      LOG_LEVEL: warn
    configs: [{ source: temporal, target: /etc/temporal/config/dynamicconfig/docker.yaml }]
    depends_on:
      temporal-schema: { condition: service_completed_successfully }

  temporal-namespace:
    <<: *temporal-tools
    environment:
      TEMPORAL_ADDRESS: temporal:7233
    command:
      - |
        until temporal operator namespace describe --namespace default; do
          temporal operator namespace create --namespace default --retention 720h || sleep 2
        done
    depends_on: [temporal]

  # It has no sign-in of its own, so it publishes no port. An admin reaches it through Graft, at /temporal.
  temporal-ui:
    image: temporalio/ui:2.34.0
    restart: unless-stopped
    environment:
      TEMPORAL_ADDRESS: temporal:7233
      TEMPORAL_UI_PUBLIC_PATH: /temporal
    depends_on: [temporal]

configs:
  temporal:
    content: |
      history.transferProcessorMaxPollRPS: [{ value: 1000 }]
      history.timerProcessorMaxPollRPS: [{ value: 1000 }]

volumes:
  postgres:
