# A payment API whose retry pays twice. Ramet's docs/simulation.md has the steps.
name: ledger

x-image: &image ${LEDGER_IMAGE:-oci:image}

services:
  db:
    image: *image
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1]}
  cache:
    image: *image
    command: redis-server --protected-mode no --save ''
    mem_limit: 256m
    healthcheck: {test: [CMD, redis-cli, ping]}
  api:
    image: *image
    command: python3 /app/api.py
    mem_limit: 256m
    volumes: [./app:/app:ro]
    ports: ["8080"]
    healthcheck: {test: [CMD, bash, -c, ": < /dev/tcp/127.0.0.1/8080"]}
    depends_on:
      db: {condition: service_healthy}
      cache: {condition: service_healthy}
  client:
    image: *image
    command: sleep infinity
    mem_limit: 128m
    volumes: [./harness.py:/harness.py:ro]

x-ramet-sim:
  duration: 6s
  # After a power loss PostgreSQL syncs each of its files, which takes minutes in an emulated VM on a busy host.
  recovery: 10m
  setup:
    - service: db
      command: psql -c 'create table payments (id integer primary key, payee text, amount integer)'
  world:
    bank.example:
      POST /payouts:
        - {weight: 9, delay: 0..50ms, body: {state: paid}}
        - {status: 503}
  drivers:
    payer:
      service: client
      command: [python3, /harness.py, drive]
      timeout: 20s
      count: 12
      operations:
        pay:
          value: {payee: [grocer, landlord, dentist], amount: 1..500}
  faults:
    count: 2..4
    length: 1s..3s
    families:
      latency: {delay: 10ms..500ms}
      bandwidth: {rate: 1k..20k}
      stall:
      reset:
      partition:
      pause:
      kill: {targets: [cache, api]}
      power_loss: {targets: [db]}
      clock_jump:
  checks:
    setup:
      starts-empty:
        service: db
        command: test "$$(psql -Atc 'select count(*) from payments')" = 0
    safety:
      paid-once: {command: [python3, harness.py, paid-once]}
    liveness:
      takes-payments: {service: client, command: [python3, /harness.py, takes-payments]}
      keeps-what-it-acknowledged:
        service: db
        command: |
          for id in $$(sed -n 's/.*"id":\([0-9]*\),"type":"ok".*/\1/p'); do ids="$$ids,$$id"; done
          lost=$$(psql -Atc "select unnest(array[0$$ids]) except select id from payments") || exit 1
          test -z "$$lost" || { echo lost: $$lost >&2; exit 1; }
