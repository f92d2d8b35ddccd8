services:
  web:
    image: nginx:1.28
    restart: unless-stopped
    volumes:
      - ./nginx.conf:/etc/nginx/conf.d/default.conf:ro
      - receipts:/srv/receipts
    depends_on:
      app:
        condition: service_healthy
    healthcheck:
      test: [CMD, bash, -c, ": </dev/tcp/127.0.0.1/80"]
      interval: 5s
      start_period: 2m

  app:
    build: ./app
    restart: unless-stopped
    init: true
    environment:
      DB_HOST: db
      DB_PASSWORD_FILE: /run/secrets/db_password
      REDIS_HOST: cache
    secrets: [db_password]
    volumes:
      - receipts:/srv/receipts
    depends_on:
      db:
        condition: service_healthy
      cache:
        condition: service_started

  db:
    image: postgres:17
    restart: unless-stopped
    shm_size: 128mb
    environment:
      POSTGRES_DB: shop
      POSTGRES_PASSWORD_FILE: /run/secrets/db_password
    secrets: [db_password]
    volumes:
      - ./db/init.sql:/docker-entrypoint-initdb.d/init.sql:ro
      - data:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1]
      interval: 5s
      start_period: 5m

  cache:
    image: redis:8
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      start_period: 2m

secrets:
  db_password:
    file: ./db/password.txt

volumes:
  data:
  receipts:
