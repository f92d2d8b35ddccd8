# Ten minutes that mostly wait: a worker renews a lease of 30 s, and gives up each try after 5 s.
name: bench-leases
services:
  registry:
    image: builtin/busybox
    mem_limit: 128m
    command: sh -c 'while :; do echo $$(($$(date +%s) + 30)) > /expiry; sleep 10; done & exec httpd -f -h /'
    healthcheck: {test: wget -qO- http://localhost/expiry}
  worker:
    image: builtin/busybox
    mem_limit: 128m
    command: sleep 9999999
    depends_on: {registry: {condition: service_healthy}}
x-ramet-sim:
  duration: 10m
  faults: {count: 3, length: 30s..90s, families: {partition: , pause: }}
  drivers:
    renewer:
      service: worker
      count: 60
      operations: {renew: }
      command: |
        while read -r request; do
          id=$${request#*:}
          expiry=$$(timeout 5 wget -qO- http://registry/expiry) && type=ok || type=info
          echo "{\"id\": $${id%%,*}, \"type\": \"$$type\", \"value\": $${expiry:-null}}"
        done
