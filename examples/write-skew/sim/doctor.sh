#!/usr/bin/env bash
# doctor.sh NAME: the driver. Each operation is one transaction, and its value is how many are on call after it.
set -euo pipefail
coproc psql --quiet --no-align --tuples-only --set=name="$1" --set=isolation="$ISOLATION"
while read -r request; do
  [[ $request =~ \"id\":([0-9]+),\"operation\":\"([a-z]+)\" ]]
  id=${BASH_REMATCH[1]} change="true where name = :'name'"
  if [[ ${BASH_REMATCH[2]} == leave ]]; then
    change="false where name = :'name' and (select count(*) from doctors where on_call) = 2"
  fi
  # The last line prints whether the transaction failed, as a serializable one may.
  printf '%s\n' "begin isolation level :isolation \\; update doctors set on_call = $change \\; commit;" \
    '\set failed :ERROR' 'rollback;' "select :'failed', count(*) from doctors where on_call;" >&"${COPROC[1]}"
  IFS='|' read -r failed on_call <&"${COPROC[0]}"
  if [[ $failed == true ]]; then type=fail; else type=ok; fi
  echo "{\"id\": $id, \"type\": \"$type\", \"value\": $on_call}"
done
