# A planted race: two clerks add to one counter, and one may write between the other's read and write. LOCKING=true fixes it.
name: bench-race
services:
  office: {image: builtin/busybox, mem_limit: 128m, command: sleep 9999999}
x-clerk: &clerk
  service: office
  count: 4
  operations: {add: }
  command: |
    while read -r request; do
      id=$${request#*:}
      while ${LOCKING:-false} && ! mkdir /lock 2> /dev/null; do usleep 1000; done
      read -r total < /counter
      echo $$((total + 1)) 1<> /counter
      if ${LOCKING:-false}; then rmdir /lock; fi
      echo "{\"id\": $${id%%,*}, \"type\": \"ok\"}"
    done
x-ramet-sim:
  duration: 2s
  setup: [{service: office, command: echo 0 > /counter}]
  drivers: {ann: *clerk, bea: *clerk}
  checks:
    safety:
      counts-all: {service: office, command: 'test $$(grep -c \"ok\") = $$(cat /counter)'}
