# Heed on PostgreSQL. Compose reads the password from deploy/.env:
#
#   echo "POSTGRES_PASSWORD=$(openssl rand -hex 24)" >> deploy/.env
#   docker compose -f deploy/compose.yml -f deploy/compose.postgres.yml up --build
services:
  heed:
    environment:
      HEED_DATABASE_URL: postgres://heed@postgres/heed?sslmode=disable
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:15
    restart: unless-stopped
    environment:
      POSTGRES_USER: heed
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in deploy/.env}
    healthcheck:
      # Over TCP, because the image first runs a temporary server on its socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=heed]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  postgres:
