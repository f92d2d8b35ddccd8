"""The driver and the checks. Each reads JSON lines, and writes them."""

import http.client
import json
import sys
from collections import defaultdict
from contextlib import closing


def post(payment):
    """Only a success is certain: the API may have paid before it gave up."""
    try:
        with closing(http.client.HTTPConnection("api:8080", timeout=15)) as api:
            api.request("POST", "/payments", json.dumps(payment))
            return "ok" if api.getresponse().status == 201 else "info"
    except (OSError, http.client.HTTPException):
        return "info"


def drive(lines):
    for operation in lines:
        yield {"id": operation["id"], "type": post({"id": operation["id"], **operation["value"]})}


def paid_once(lines):
    keys = defaultdict(set)
    for call in lines:
        if call.get("host") == "bank.example" and call["status"] == 200:
            keys[json.loads(call["body"])["id"]].add(call["headers"]["idempotency-key"])
    for payment, used in keys.items():
        if len(used) > 1:
            yield {"ok": False, "message": f"payment {payment} was paid {len(used)} times"}


def takes_payments(_lines):
    if post({"id": 0, "payee": "probe", "amount": 1}) != "ok":
        yield {"ok": False, "message": "the API takes no payment"}


ROLES = {"drive": drive, "paid-once": paid_once, "takes-payments": takes_payments}
for result in ROLES[sys.argv[1]](json.loads(line) for line in sys.stdin):
    print(json.dumps(result), flush=True)
