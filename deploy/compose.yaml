# One host: the desk with its embedded Temporal, behind Caddy for TLS. See docs/deploy.md.
name: copydesk

services:
  desk:
    build: {context: .., dockerfile: deploy/Dockerfile}
    env_file: .env
    init: true
    restart: unless-stopped
    stop_grace_period: 60s  # Longer than drain_seconds, so that model calls finish.
    volumes: ["desk:/desk", "cache:/home/copydesk/.cache"]

  caddy:
    image: caddy:2
    environment:
      DESK_HOST: ${DESK_HOST:?Set DESK_HOST in deploy/.env to the name of this server}
      DESK_UPSTREAM: desk:8470
    ports: ["80:80", "443:443"]
    restart: unless-stopped
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "caddy:/data"]

volumes:
  desk:
  cache:
  caddy:
