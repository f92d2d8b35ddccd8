"""egress.py measure RAMET HYPERVISOR IMAGE RUNS: what rules with a name, and secrets, cost. Prints pairs of samples as JSON.

It must be run by "python3 -c", in network and mount namespaces of its own, with a scratch home. It runs itself in the guests too.
"""
import http.client
import http.server
import json
import os
import ssl
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path

NAME, ADDRESS, VALUE = "api.bench.test", "203.0.113.10", "value-of-the-benchmark"
MEBIBYTES, REQUESTS, THINKING_SECONDS = 64, 200, 0.02
# One download without TLS is so short that two VMs with the same rule can differ by a fifth.
PLAIN_DOWNLOADS = 16


class Server(http.server.BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True
    wbufsize = -1

    def do_GET(self) -> None:
        if self.path == "/slow":
            time.sleep(THINKING_SECONDS)
        parts = [bytes(1 << 20)] * MEBIBYTES if self.path == "/large" else [b"hello"]
        self.send_response(200 if self.headers["Authorization"] == VALUE else 401)
        self.send_header("Content-Length", str(sum(map(len, parts))))
        self.end_headers()
        self.wfile.writelines(parts)

    def log_message(self, format: str, *args: object) -> None:
        pass


def fetch(scheme: str, path: str, count: str) -> None:
    """In a guest: prints the milliseconds of a request on an open connection."""
    anyone = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    anyone.check_hostname, anyone.verify_mode = False, ssl.CERT_NONE
    connection = http.client.HTTPSConnection(NAME, context=anyone) if scheme == "https" else http.client.HTTPConnection(NAME)

    def ask(path: str) -> None:
        connection.request("GET", path, headers={"Authorization": os.environ["KEY"]})
        reply = connection.getresponse()
        while reply.read(1 << 20):
            pass
        if reply.status != 200:
            sys.exit(f"the server answered {reply.status}")

    ask("/")
    began = time.perf_counter()
    for _ in range(int(count)):
        ask(path)
    print((time.perf_counter() - began) * 1000 / int(count))


def run(*command: str, given: str = "") -> str:
    return subprocess.run(command, input=given, check=True, stdout=subprocess.PIPE, text=True).stdout.strip()


def serve(home: Path) -> None:
    home.mkdir(exist_ok=True)
    hosts, certificate, key = (str(home / name) for name in ("hosts", "server.pem", "server.key"))
    Path(hosts).write_text(f"127.0.0.1 localhost\n{ADDRESS} {NAME}\n")
    run("mount", "--bind", hosts, "/etc/hosts")
    run("ip", "-batch", "-", given=f"link set lo up\naddress add {ADDRESS} dev lo\n")
    run("openssl", "req", "-x509", "-newkey", "rsa:2048", "-nodes", "-subj", f"/CN={NAME}", "-addext", f"subjectAltName=DNS:{NAME}",
        "-out", certificate, "-keyout", key)
    (home / "config.toml").write_text('[secrets]\ntrusted_certificates = "server.pem"\n')
    plain, secure = (http.server.ThreadingHTTPServer((ADDRESS, port), Server) for port in (80, 443))
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(certificate, key)
    secure.socket = context.wrap_socket(secure.socket, server_side=True, do_handshake_on_connect=False)
    for server in plain, secure:
        # The gate's own connection to a secret's host ends before its handshake.
        setattr(server, "handle_error", lambda *_: None)
        threading.Thread(target=server.serve_forever, daemon=True).start()


def measure(ramet: str, hypervisor: str, image: str, runs: str) -> None:
    def by_turns(sample: Callable[[str], float], ours: str, baseline: str) -> dict[str, list[float]]:
        """As many turns before these are not counted, since the daemon compiles its code meanwhile."""
        turns = [(sample(ours), sample(baseline)) for _ in range(2 * int(runs))][int(runs):]
        return {"ours": [turn[0] for turn in turns], "baseline": [turn[1] for turn in turns]}

    def request(scheme: str, path: str, count: int) -> Callable[[str], float]:
        return lambda vm: float(run(ramet, "exec", vm, "python3", "-c", sys.orig_argv[2], "fetch", scheme, path, str(count)))

    def clone(snapshot: str) -> float:
        time.sleep(1)
        began = time.perf_counter()
        vm = run(ramet, "clone", snapshot)
        spent = time.perf_counter() - began
        run(ramet, "rm", "--force", "--time", "0", vm)
        return spent * 1000

    serve(Path(os.environ["RAMET_HOME"]))
    run(ramet, "secret", "create", "KEY", "--host", NAME, given=VALUE)
    known = ["--env", f"KEY={VALUE}", "--add-host", f"{NAME}:{ADDRESS}"]
    for vm, options in {
        "name": ["--env", f"KEY={VALUE}", "--allow", NAME],
        "address": [*known, "--allow", ADDRESS],
        "secret": ["--secret", "KEY", *known[2:]],
        "open": known,
    }.items():
        run(ramet, "run", "--detach", "--name", vm, "--hypervisor", hypervisor, *options, "--entrypoint", "sleep", image, "86400")
    for vm in "secret", "open":
        run(ramet, "snapshot", "create", vm, "--tag", vm)
    print(json.dumps({
        "mebibytes": MEBIBYTES,
        "tls": by_turns(request("https", "/large", 1), "name", "address"),
        "http": by_turns(request("http", "/large", PLAIN_DOWNLOADS), "name", "address"),
        "clones": by_turns(clone, "secret", "open"),
        "quick": by_turns(request("https", "/", REQUESTS), "secret", "open"),
        "slow": by_turns(request("https", "/slow", REQUESTS // 10), "secret", "open"),
    }))


if sys.argv[1] == "fetch":
    fetch(*sys.argv[2:])
else:
    measure(*sys.argv[2:])
