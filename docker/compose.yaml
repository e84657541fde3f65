# Label Studio and the backend. docs/deployment.md has the steps.
name: arguendo

services:
  label-studio:
    image: heartexlabs/label-studio:1.23.2
    command: label-studio start --no-browser --enable-legacy-api-token
    environment:
      LABEL_STUDIO_USERNAME: ${EMAIL:?}
      LABEL_STUDIO_PASSWORD: ${PASSWORD:?}
      LABEL_STUDIO_USER_TOKEN: ${TOKEN:?}
      LABEL_STUDIO_DISABLE_SIGNUP_WITHOUT_LINK: "true"
      COLLECT_ANALYTICS: "false"
      # Each of these would refuse a backend on a private address.
      ML_BLOCK_LOCAL_IP: "false"
      SSRF_PROTECTION_ENABLED: "false"
    ports: ["127.0.0.1:8080:8080"]
    volumes: ["label-studio:/label-studio/data"]
    restart: unless-stopped

  backend:
    build: { context: .., dockerfile: docker/Dockerfile }
    environment:
      ARGUENDO_PASSWORD: ${ARGUENDO_PASSWORD:?}
      ARGUENDO_LABEL_STUDIO_URL: http://label-studio:8080
      ARGUENDO_LABEL_STUDIO_TOKEN: ${TOKEN:?}
      ARGUENDO_BACKEND_URL: http://arguendo.internal:9090
    networks:
      default:
        aliases: [arguendo.internal]  # Label Studio accepts no webhook to a name without a dot.
    ports: ["127.0.0.1:9090:9090"]
    volumes: ["backend:/data"]
    restart: unless-stopped

volumes:
  label-studio:
  backend:
