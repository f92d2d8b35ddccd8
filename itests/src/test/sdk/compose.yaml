name: sdks
services:
  python:
    image: ${LEDGER_IMAGE}
    command: python3 /dice.py
    environment: {PYTHONPATH: /sdk}
    volumes: [./dice.py:/dice.py:ro, ./built/python:/sdk:ro]
    healthcheck: {test: test -e /tmp/ready}
  go:
    image: ${LEDGER_IMAGE}
    command: /dice
    volumes: [./built/dice:/dice:ro]
x-ramet-sim:
  duration: 1s
  checks:
    setup:
      python: {service: python, command: touch /tmp/begun}
      go: {service: go, command: touch /tmp/begun}
