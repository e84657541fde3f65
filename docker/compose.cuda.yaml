# Give the backend every NVIDIA card: docker compose -f compose.yaml -f compose.cuda.yaml up
services:
  backend:
    build: { target: cuda }
    image: arguendo:cuda
    deploy:
      resources:
        reservations:
          devices:
            - { driver: nvidia, count: all, capabilities: [gpu] }
