# Heed on SQLite:
#
#   docker compose -f deploy/compose.yml up --build
#
# The first start prints the set-up link. Other settings go in deploy/heed.env.
name: heed

services:
  heed:
    build: ..
    image: heed
    restart: unless-stopped
    ports:
      # Loopback only: put a proxy with TLS in front, and set HEED_URL, to take webhooks.
      - 127.0.0.1:8080:8080
    env_file:
      - {path: heed.env, required: false}
    volumes:
      - data:/data
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s

volumes:
  data:
