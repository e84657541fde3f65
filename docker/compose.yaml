# Label Studio on PostgreSQL, and the backend. docs/docker.md has the steps.
name: arguendo

services:
  database:
    image: postgres:18
    environment:
      POSTGRES_USER: label_studio
      POSTGRES_PASSWORD: ${DATABASE_PASSWORD:?see docs/docker.md}
    healthcheck:
      # Over TCP, since the server that first creates the database listens on a socket only.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, label_studio]
      interval: 5s
      start_period: 60s
    networks: [database]
    volumes: ["database:/var/lib/postgresql"]
    restart: unless-stopped

  label-studio:
    image: heartexlabs/label-studio:1.23.2
    command: [label-studio, start, --no-browser, --enable-legacy-api-token]
    depends_on:
      database: { condition: service_healthy }
    environment:
      DJANGO_DB: ${DATABASE:-postgresql}
      POSTGRE_HOST: database
      POSTGRE_PORT: "5432"
      POSTGRE_NAME: label_studio
      POSTGRE_USER: label_studio
      POSTGRE_PASSWORD: ${DATABASE_PASSWORD:?see docs/docker.md}
      LABEL_STUDIO_USERNAME: ${EMAIL:?see docs/docker.md}
      LABEL_STUDIO_PASSWORD: ${PASSWORD:?see docs/docker.md}
      LABEL_STUDIO_USER_TOKEN: ${TOKEN:?see docs/docker.md}
      ALLOWED_HOSTS: 127.0.0.1,localhost,label-studio,${DOMAIN:-localhost}
      CSRF_TRUSTED_ORIGINS: https://${DOMAIN:-localhost}
      LABEL_STUDIO_HOST: ${DOMAIN:+https://$DOMAIN}
      LABEL_STUDIO_DEBUG: "false"
      COLLECT_ANALYTICS: "false"
      LATEST_VERSION_CHECK: "false"
      SENTRY_DSN: ""
      FRONTEND_SENTRY_DSN: ""
      # Each of these would refuse a backend on a private address. Without them, any user can make
      # Label Studio fetch from your network, so only those who are invited may become one.
      ML_BLOCK_LOCAL_IP: "false"
      SSRF_PROTECTION_ENABLED: "false"
      DISABLE_SIGNUP_WITHOUT_LINK: "true"
    healthcheck:
      test:
        - CMD
        - python3
        - -c
        - from urllib.request import urlopen; urlopen("http://127.0.0.1:8080/health/")
      interval: 10s
      start_period: 10m
    networks: [default, database]
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["label-studio:/label-studio/data"]
    restart: unless-stopped

  backend:
    build: { context: .., dockerfile: docker/Dockerfile, target: cpu }
    image: arguendo:cpu
    pull_policy: build
    entrypoint: [python, /opt/arguendo/entry.py]
    init: true
    depends_on:
      label-studio: { condition: service_healthy }
    env_file:
      - { path: backend.env, required: false }
    environment:
      ARGUENDO_PASSWORD: ${ARGUENDO_PASSWORD:?see docs/docker.md}
      ARGUENDO_LABEL_STUDIO_URL: http://label-studio:8080
      ARGUENDO_LABEL_STUDIO_TOKEN: ${TOKEN:?see docs/docker.md}
      ARGUENDO_BACKEND_URL: http://arguendo.internal:9090
    networks:
      default:
        aliases: [arguendo.internal]  # Label Studio silently drops a webhook to a dotless name.
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["backend:/data"]
    restart: unless-stopped

networks:
  database: { internal: true }

volumes:
  database:
  label-studio:
  backend:
