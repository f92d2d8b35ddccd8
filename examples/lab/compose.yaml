# A client and a server on two LANs, and a router between them. Ramet's docs/guides/lab.md has the steps.
name: lab

x-node: &node
  image: ${LAB_IMAGE:-oci:image}
  privileged: true # for systemd
  mem_limit: 256m
  ports: ["22"]
  healthcheck:
    test: [CMD, systemctl, is-system-running, --wait]
    interval: 1h
    start_period: 10m
    start_interval: 1s
    timeout: 5m

services:
  client:
    <<: *node
    environment:
      LEARNER_KEY:
      FAR_LAN: 192.168.2.0/24
      ROUTER: 192.168.1.254
    networks:
      management: {ipv4_address: 10.36.0.11}
      left: {ipv4_address: 192.168.1.10}

  router:
    <<: *node
    environment:
      LEARNER_KEY:
    sysctls:
      net.ipv4.ip_forward: 1
    networks:
      management: {ipv4_address: 10.36.0.12}
      left: {ipv4_address: 192.168.1.254}
      right: {ipv4_address: 192.168.2.254}

  server:
    <<: *node
    environment:
      LEARNER_KEY:
      FAR_LAN: 192.168.1.0/24
      ROUTER: 192.168.2.254
    networks:
      management: {ipv4_address: 10.36.0.13}
      right: {ipv4_address: 192.168.2.10}

networks:
  management:
    internal: true
    ipam: {config: [subnet: 10.36.0.0/24]}
  left:
    internal: true
    ipam: {config: [subnet: 192.168.1.0/24]}
  right:
    internal: true
    ipam: {config: [subnet: 192.168.2.0/24]}
