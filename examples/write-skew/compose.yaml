# Write skew in PostgreSQL. Ramet's docs/guides/race.md has the steps.
#
# Two doctors are on call, and one may go home if the other stays. At REPEATABLE READ each transaction reads its own snapshot,
# and the two write different rows, so both can commit. ISOLATION=serializable fixes it.
name: write-skew

services:
  db:
    image: ${POSTGRES_IMAGE:-oci:image}
    environment: {ISOLATION: "${ISOLATION:-repeatable read}"}
    volumes: [./sim:/sim:ro]
    healthcheck: {test: [CMD, pg_isready, -h, 127.0.0.1]}

x-doctor: &doctor
  service: db
  count: 10
  operations: {leave: , return: }

x-ramet-sim:
  duration: 2s
  setup:
    - {service: db, command: psql -v ON_ERROR_STOP=1 -f /sim/schema.sql}
  drivers:
    alice: {<<: *doctor, command: [bash, /sim/doctor.sh, alice]}
    bob: {<<: *doctor, command: [bash, /sim/doctor.sh, bob]}
  checks:
    safety:
      someone-on-call: {command: [sh, sim/someone-on-call.sh]}
