#!/bin/sh
# The check, which reads the history on the host.
if grep -q '"value":0}'; then echo '{"ok": false, "message": "nobody is on call"}'; fi
