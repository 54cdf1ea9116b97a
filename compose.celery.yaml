# Adds Celery workers to compose.yaml. See docs/deployment.md.
x-celery: &celery
  depends_on:
    redis:
      condition: service_started
    postgres:
      condition: service_healthy
  environment:
    FAULTBOOK_BROKER_URL: redis://redis:6379/0
    FAULTBOOK_WORKERS: ${FAULTBOOK_WORKERS:-8}
    POSTGRES_URL: postgresql+psycopg2://faultbook:${POSTGRES_PASSWORD:?choose a password for PostgreSQL}@postgres/faultbook
  configs:
    - source: dagster
      target: /workspace/dagster.yaml

services:
  redis:
    image: redis:7
    restart: unless-stopped

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: faultbook
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password for PostgreSQL}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, faultbook]
      interval: 3s
      retries: 40

  worker:
    extends:
      file: compose.yaml
      service: daemon
    <<: *celery
    entrypoint: [faultbook, worker]

  faultbook: *celery
  dagster: *celery
  daemon: *celery

configs:
  dagster:
    content: |
      telemetry: {enabled: false}
      nux: {enabled: false}
      compute_logs: {module: dagster._core.storage.noop_compute_log_manager, class: NoOpComputeLogManager}
      storage: {postgres: {postgres_url: {env: POSTGRES_URL}}}

volumes:
  postgres:
