"""POST /payments pays through the bank, books the payment in PostgreSQL, and counts it in Redis. It has a bug."""

import http.client
import json
import sys
import time
import uuid
from contextlib import closing
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psycopg2
import redis

TIMEOUT_SECONDS = 2
ATTEMPTS = 3
DATABASE = f"host=db user=postgres connect_timeout={TIMEOUT_SECONDS} tcp_user_timeout={TIMEOUT_SECONDS * 1000}"
cache = redis.Redis("cache", socket_timeout=TIMEOUT_SECONDS)


def fresh_key(_payment):
    """The bug: the bank pays once for each key, and each attempt makes a new one."""
    return str(uuid.uuid4())


def attempt(payment, key):
    with closing(http.client.HTTPConnection("bank.example", timeout=TIMEOUT_SECONDS)) as bank:
        bank.request("POST", "/payouts", json.dumps(payment), {"Idempotency-Key": key})
        if bank.getresponse().status != 200:
            raise ConnectionError("the bank has declined")
    with closing(psycopg2.connect(DATABASE)) as database, database, database.cursor() as cursor:
        cursor.execute("insert into payments values (%(id)s, %(payee)s, %(amount)s) on conflict do nothing", payment)
    cache.sadd("paid", payment["id"])


def pay(payment, key_of):
    for _ in range(ATTEMPTS):
        try:
            attempt(payment, key_of(payment))
            return True
        except (OSError, http.client.HTTPException, psycopg2.Error, redis.RedisError) as error:
            print(f"payment {payment['id']}: {error}", file=sys.stderr, flush=True)
            time.sleep(0.2)
    return False


def serve(key_of):
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            payment = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            self.send_response(201 if pay(payment, key_of) else 503)
            self.end_headers()

    ThreadingHTTPServer(("", 8080), Handler).serve_forever()


if __name__ == "__main__":
    serve(fresh_key)
