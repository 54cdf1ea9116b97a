# Weaviate and Faultbook on one machine. See docs/deployment.md.
x-faultbook: &faultbook
  build: .
  depends_on:
    weaviate:
      condition: service_healthy
  environment:
    FAULTBOOK_WATCH: '["/reports"]'
    FAULTBOOK_WEAVIATE_URL: http://weaviate:8080
    FAULTBOOK_WEAVIATE_API_KEY: ${FAULTBOOK_WEAVIATE_API_KEY:?choose a key for Weaviate}
  volumes:
    - ${REPORTS:-./rag_assets/samples}:/reports:ro
    - workspace:/workspace
    - models:/home/faultbook/.cache

services:
  weaviate:
    image: semitechnologies/weaviate:1.39.0
    restart: unless-stopped
    ports:
      - 127.0.0.1:8080:8080
      - 127.0.0.1:50051:50051
    environment:
      DISABLE_TELEMETRY: "true"
      GO_PROFILING_DISABLE: "true"
      AUTHENTICATION_ANONYMOUS_ACCESS_ENABLED: "false"
      AUTHENTICATION_APIKEY_ENABLED: "true"
      AUTHENTICATION_APIKEY_ALLOWED_KEYS: ${FAULTBOOK_WEAVIATE_API_KEY:?choose a key for Weaviate}
      AUTHENTICATION_APIKEY_USERS: faultbook
      AUTOSCHEMA_ENABLED: "false"
      DEFAULT_VECTORIZER_MODULE: none
      PERSISTENCE_DATA_PATH: /var/lib/weaviate
      # The stored data belongs to a node of this name, which would otherwise change with the container.
      CLUSTER_HOSTNAME: node1
    volumes:
      - weaviate:/var/lib/weaviate
    healthcheck:
      test: [CMD, wget, -q, --spider, "http://127.0.0.1:8080/v1/.well-known/ready"]
      interval: 3s
      retries: 40

  faultbook:
    <<: *faultbook
    profiles: [commands]

  dagster:
    <<: *faultbook
    entrypoint: [dagster-webserver, -w, /workspace.yaml, -h, 0.0.0.0, -p, "3000"]
    ports:
      - 127.0.0.1:3000:3000

  daemon:
    <<: *faultbook
    restart: unless-stopped
    entrypoint: [dagster-daemon, run, -w, /workspace.yaml]

volumes:
  weaviate:
  workspace:
  models:
