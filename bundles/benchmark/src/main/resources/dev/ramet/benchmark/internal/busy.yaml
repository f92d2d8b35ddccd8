# A seed that never waits: each request starts programs that compress and hash 200 KB.
name: bench-busy
x-service: &service {image: builtin/busybox, mem_limit: 128m, x-ramet: {hypervisor: qemu}}
services:
  server: {<<: *service, command: httpd -f -h /www, healthcheck: {test: echo | nc localhost 80}, entrypoint: [sh, -c, 'mkdir -p /www/cgi-bin; exec "$$@"', sh]}
  client: {<<: *service, command: sleep 9999999, depends_on: {server: {condition: service_healthy}}}
x-ramet-sim:
  duration: 1s
  setup:
    - service: server
      command: printf '#!/bin/sh\necho; head -c 200000 /bin/busybox | gzip | md5sum' > /www/cgi-bin/work; chmod +x /www/cgi-bin/work
  drivers:
    caller:
      service: client
      count: 60
      timeout: 60s
      operations: {work: }
      command: |
        while read -r request; do
          id=$${request#*:}
          wget -qO /dev/null http://server/cgi-bin/work && type=ok || type=fail
          echo "{\"id\": $${id%%,*}, \"type\": \"$$type\"}"
        done
