# A planted bug behind four rare steps: the safe crashes once its four numbers have been dialled in order.
name: bench-steps
services:
  safe:
    image: builtin/busybox
    mem_limit: 128m
    command:
      - sh
      - -c
      - |
        mkfifo /dial; exec 3<> /dial
        for wheel in first:7 second:19 third:3 fourth:12; do
          until read -r number <&3 && [ $$number = $${wheel#*:} ]; do :; done
          echo "the $${wheel%:*} wheel clicks"
        done
        exit 1
    healthcheck: {test: test -p /dial}
x-ramet-sim:
  duration: 1s
  drivers:
    burglar:
      service: safe
      count: 8
      operations: {dial: {value: {number: 1..20}}}
      command: |
        while read -r request; do
          id=$${request#*:}; number=$${request##*:}
          echo $${number%??} 1<> /dial
          echo "{\"id\": $${id%%,*}, \"type\": \"ok\"}"
        done
