"""What ClusterSandboxTest does through the gateways. The argument names the function to run, in a folder with the tokens' secrets."""
import concurrent.futures
import http.client
import json
import os
import pathlib
import re
import socket
import ssl
import subprocess
import sys
import threading
import time
import urllib.parse

import e2b
from e2b import Sandbox, SandboxState

from scenarios import eventually, refused

NAME = urllib.parse.urlsplit(os.environ["E2B_API_URL"]).hostname
TLS = ssl.create_default_context(cafile=os.environ["SSL_CERT_FILE"])
COUNTER = "n=0; while :; do n=$((n + 1)); echo $n > /tmp/next; mv /tmp/next /tmp/count; sleep 0.2; done"


def kubectl(*words):
    return subprocess.run(["kubectl", *words], check=True, stdout=subprocess.PIPE, text=True).stdout


def objects(kind, selector):
    return json.loads(kubectl("get", kind, "-l", selector, "-o", "json"))["items"]


def pods(component):
    """The ready ones that are not ending."""
    return [pod for pod in objects("pods", "app.kubernetes.io/component=sandbox-" + component)
            if "deletionTimestamp" not in pod["metadata"]
            and any(one["type"] == "Ready" and one["status"] == "True" for one in pod["status"].get("conditions", []))]


def gateways():
    return [Gateway(pod["status"]["podIP"], 8443) for pod in pods("gateway")]


def holders():
    """The pod of each sandbox, VM and snapshot that is not lost."""
    return {json.loads(lease["metadata"]["annotations"]["ramet.dev/holding"])["name"]: lease["spec"]["holderIdentity"]
            for lease in objects("leases", "ramet.dev/state=held,ramet.dev/kind!=request")}


def pod_on(node):
    [name] = [pod["metadata"]["name"] for pod in pods("node") if pod["spec"]["nodeName"] == node]
    return name


def key(token):
    return pathlib.Path(token + ".key").read_text().strip()


def at_once(*calls):
    with concurrent.futures.ThreadPoolExecutor(len(calls)) as threads:
        return [future.result() for future in [threads.submit(call) for call in calls]]


class Gateway:
    def __init__(self, address=NAME, port=443):
        self.address = (address, port)

    def connect(self):
        return TLS.wrap_socket(socket.create_connection(self.address, 120), server_hostname=NAME)

    def open(self, method, path, body=None, token="ada", **headers):
        connection = http.client.HTTPConnection(NAME)
        connection.sock = self.connect()
        headers = {"Authorization": "Bearer " + key(token), "X-API-Key": key(token)} | {
            name.replace("_", "-"): value for name, value in headers.items()}
        connection.request(method, path, json.dumps(body) if isinstance(body, dict) else body, headers)
        return connection.getresponse()

    def ask(self, *request, **options):
        answer = self.open(*request, **options)
        text = answer.read().decode()
        return answer.status, json.loads(text) if answer.getheader("Content-Type") == "application/json" else text

    def get(self, *request, **options):
        status, value = self.ask(*request, **options)
        assert status < 300, (request, status, value)
        return value

    def refuses(self, status, words, *request, **options):
        answer = self.ask(*request, **options)
        assert answer[0] == status and words in str(answer[1]), (request, answer)

    def clone(self, token="ada", **fields):
        return self.get("POST", "/v1/vms", {"snapshot": "warm"} | fields, token=token)

    def run(self, vm, script, token="ada"):
        result = self.get("POST", f"/v1/vms/{vm}/exec", {"command": ["sh", "-c", script]}, token=token)
        assert result["exit_code"] == 0, result
        return result["stdout"]

    def names(self, kind="vms", token="ada", limit=100):
        page = self.get("GET", f"/v1/{kind}?limit={limit}", token=token)
        items = page["items"]
        while page["next"]:
            page = self.get("GET", f"/v1/{kind}?limit={limit}&after={page['next']}", token=token)
            items += page["items"]
        return [item["name"] for item in items]

    def metric(self, name):
        return int(re.search("^" + re.escape(name) + " (.*)", self.get("GET", "/metrics", token="owner"), re.M)[1])

    def clear(self, token="ada"):
        for name in self.names(token=token):
            self.get("DELETE", f"/v1/vms/{name}?force=true", token=token)
        for name in self.names("snapshots", token):
            self.get("DELETE", f"/v1/snapshots/{name}?force=true", token=token)


SERVICE = Gateway()


def made_on(pod, path, body, token):
    """Nothing names a node, so the others are filled for a moment."""
    filler = []
    while True:
        made = SERVICE.get("POST", path, body, token=token)
        name = made.get("sandboxID") or made["name"]
        if holders()[name] == pod:
            break
        SERVICE.get("DELETE", f"{path}/{name}?force=true", token=token)
        filler.append(SERVICE.clone("filler")["name"])
    for vm in filler:
        SERVICE.get("DELETE", f"/v1/vms/{vm}?force=true", token="filler")
    return made


def sandbox_on(pod, token="ada", **fields):
    made = made_on(pod, "/sandboxes", {"templateID": "warm", "timeout": 900} | fields, token)
    return Sandbox.connect(made["sandboxID"], api_key=key(token))


def vm_on(pod, **fields):
    return made_on(pod, "/v1/vms", {"snapshot": "warm"} | fields, "ada")


def listed(**options):
    pages = Sandbox.list(**options)
    return [box.sandbox_id for _ in iter(lambda: pages.has_next, False) for box in pages.next_items()]


def clear():
    for token in ("ada", "few"):
        for box in listed(api_key=key(token)):
            Sandbox.kill(box, api_key=key(token))
        SERVICE.clear(token)
    assert holders() == {}, holders()


def echo_by_websocket(gateway, vm, text):
    answer = gateway.connect()
    answer.sendall((f"GET /v1/vms/{vm}/exec?command=cat HTTP/1.1\r\nHost: {NAME}\r\nAuthorization: Bearer {key('ada')}\r\nUpgrade: websocket\r\n"
                    "Connection: Upgrade\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n").encode())
    stream = answer.makefile("rb")
    assert b" 101 " in list(iter(stream.readline, b"\r\n"))[0]
    # One binary frame, with a mask of zeros.
    answer.sendall(bytes([0x82, 0x80 | len(text), 0, 0, 0, 0]) + text)
    while True:
        kind, length = stream.read(2)
        payload = stream.read(length)
        if kind == 0x82:
            return payload[1:]


def http_api():
    one, other = gateways()
    first = one.get("POST", "/v1/vms", {"image": "base", "memory_mib": 128, "labels": {"é": "ü"}})
    assert first["hypervisor"] == "gvisor" and other.get("GET", "/v1/vms/" + first["id"]) == first
    vms = [first["name"]] + [gateway.clone()["name"] for gateway in (other, one, other)]
    assert len({holders()[vm] for vm in vms}) == 2
    assert one.names() == vms == other.names(limit=1) == other.names(limit=3)

    content = os.urandom(3 << 20).hex()
    one.get("PUT", f"/v1/vms/{vms[1]}/file?path=/big", content)
    assert other.get("GET", f"/v1/vms/{vms[1]}/file?path=/big") == content
    assert echo_by_websocket(other, vms[0], b"hello") == b"hello"
    stream = one.open("POST", f"/v1/vms/{vms[2]}/exec", {"command": ["sh", "-c", "echo early; exec sleep 777"]}, Accept="application/x-ndjson")
    assert "stdout" in next(line for line in stream if line.strip()).decode()
    assert "sleep 777" in other.run(vms[2], "ps")
    stream.close()
    eventually(lambda: "sleep 777" not in other.run(vms[2], "ps"))

    snapshot = one.get("POST", "/v1/snapshots", {"vm": vms[1], "tag": "mine"})["name"]
    elsewhere = next(vm for vm in vms if holders()[vm] != holders()[snapshot])
    other.refuses(409, "another node has the snapshot", "POST", "/v1/snapshots", {"vm": elsewhere, "tag": "mine"})
    second = other.get("POST", "/v1/snapshots", {"vm": elsewhere, "tag": "second"})["name"]
    assert one.names("snapshots", limit=1) == [snapshot, second]
    assert one.run(other.clone(snapshot="mine")["name"], "wc -c < /big") == f"{len(content)}\n"
    [fork] = one.get("POST", f"/v1/vms/{vms[1]}/forks", {})["items"]
    assert other.run(fork["name"], "wc -c < /big") == f"{len(content)}\n"

    tries = at_once(*[lambda via=via: via.get("POST", "/v1/vms", {"snapshot": "warm"}, Idempotency_Key="once") for via in (one, other) * 3])
    assert len({vm["id"] for vm in tries}) == 1 and other.get("GET", "/v1/self")["token"]["used"]["vms"] == 7

    assert one.names(token="few") == []
    one.refuses(404, "there is no VM", "GET", "/v1/vms/" + vms[0], token="few")
    one.refuses(401, "unauthorized", "GET", "/v1/vms", Authorization="Bearer wrong")
    one.refuses(403, "only limited tokens", "GET", "/v1/vms", token="owner")
    one.refuses(403, "only limited tokens", "POST", "/cluster/parcels", "", token="owner")
    one.refuses(403, "only the owner", "POST", "/cluster/parcels", "")
    one.refuses(403, "only the owner", "GET", "/metrics")
    one.refuses(400, "invalid", "POST", "/v1/vms", "{")
    one.refuses(400, "limit", "GET", "/v1/vms?limit=none")
    one.refuses(501, "no ports", "POST", "/v1/vms", {"snapshot": "warm", "ports": ["80"]})
    one.refuses(501, "cannot be reset", "POST", f"/v1/vms/{vms[1]}/reset", {})
    one.refuses(501, "no events", "GET", "/v1/events")
    one.refuses(400, "only a GET", "POST", "/v1/vms", {"snapshot": "warm"}, Upgrade="websocket", Connection="Upgrade")
    with one.connect() as tunnel:
        head = f"HTTP/1.1\r\nHost: {NAME}\r\nAuthorization: Bearer {key('ada')}\r\n"
        tunnel.sendall(f"GET /v1/self {head}Upgrade: other\r\nConnection: Upgrade\r\n\r\n".encode())
        assert tunnel.makefile("rb").read().count(b"Connection: close") == 1, "an upgrade that was not granted left the way to the node open"
    assert other.metric('ramet_cluster_holdings{kind="vm",state="held"}') == 7
    assert other.metric('ramet_gateway_requests_total{outcome="relayed"}') > 5


def e2b_client():
    boxes = [Sandbox.create("base"), Sandbox.create("warm"), Sandbox.create("warm")]
    ids = [box.sandbox_id for box in boxes]
    assert len({holders()[one] for one in ids}) == 2
    assert listed() == ids[::-1] == listed(limit=1) and listed(api_key=key("few")) == []
    box = boxes[1]
    box.files.write("/www/index.html", "served")
    box.commands.run("httpd -p 8000 -h /www")
    assert SERVICE.get("GET", "/", Host=box.get_host(8000)) == "served"
    signed = urllib.parse.urlsplit(box.download_url("/www/index.html"))
    assert SERVICE.get("GET", f"{signed.path}?{signed.query}", Host=box.get_host(49983)) == "served"
    SERVICE.refuses(501, "E2B_SANDBOX_URL", "GET", f"{signed.path}?{signed.query}")

    snapshot = box.create_snapshot().snapshot_id
    assert [one.snapshot_id for one in Sandbox.list_snapshots().next_items()] == [snapshot]
    assert Sandbox.create(snapshot).files.read("/www/index.html") == "served"
    assert box.fork()[0].files.read("/www/index.html") == "served"
    box.pause()
    assert box.get_info().state == SandboxState.PAUSED
    assert Sandbox.connect(box.sandbox_id).commands.run("cat /www/index.html").stdout == "served"
    refused("NotFound", Sandbox.connect, box.sandbox_id, api_key=key("few"))
    assert box.kill() and not box.is_running() and not box.kill()


def quotas_and_expiry():
    one, other = gateways()
    answers = at_once(*[lambda via=via: via.ask("POST", "/v1/vms", {"snapshot": "warm"}, token="few") for via in (one, other) * 5])
    assert sorted(status for status, _ in answers) == [201] * 3 + [507] * 7, answers
    vms = one.names(token="few")
    refused("may have 3 VMs", Sandbox.create, "warm", api_key=key("few"))
    other.refuses(507, "may have 3 VMs", "POST", f"/v1/vms/{vms[0]}/forks", {}, token="few")

    # What one gateway removes, the other can make at once, on either node.
    for _ in range(4):
        one.get("DELETE", f"/v1/vms/{vms.pop(0)}?force=true", token="few")
        vms.append(other.clone("few")["name"])
    assert len({holders()[vm] for vm in vms}) == 2
    one.get("DELETE", f"/v1/vms/{vms.pop()}?force=true", token="few")
    other.refuses(507, "MiB of memory; they have 256", "POST", "/v1/vms", {"image": "base", "memory_mib": 256}, token="few")

    box = one.get("POST", "/sandboxes", {"templateID": "warm", "timeout": 600}, token="few")["sandboxID"]
    other.get("POST", f"/sandboxes/{box}/timeout", {"timeout": 1}, token="few")
    other.get("PATCH", "/v1/vms/" + vms[0], {"ttl_seconds": 1}, token="few")
    eventually(lambda: list(holders()) == vms[1:])
    one.refuses(404, "there is no sandbox", "GET", "/sandboxes/" + box, token="few")
    one.refuses(404, "there is no VM", "GET", "/v1/vms/" + vms[0], token="few")
    eventually(lambda: one.get("GET", "/v1/self", token="few")["token"]["used"]["vms"] == 1)
    one.clone("few"), other.clone("few")


def drain():
    leaving = pod_on("node-2")
    box = sandbox_on(leaving, metadata={"a": "b"})
    box.files.write("/kept", "a file")
    counter = box.commands.run(COUNTER, background=True, timeout=0)
    echo = box.commands.run("read line; echo got $line", background=True, stdin=True, timeout=0)
    counter.disconnect(), echo.disconnect()
    paused = sandbox_on(leaving)
    paused.files.write("/kept", "while paused")
    paused.pause()
    vm = vm_on(leaving, labels={"c": "d"}, ttl_seconds=900)
    SERVICE.run(vm["name"], "echo of a VM > /kept")
    snapshot = SERVICE.get("POST", "/v1/snapshots", {"vm": vm["name"], "tag": "mine"})
    vm = SERVICE.get("POST", f"/v1/vms/{vm['name']}/pause")
    exited = vm_on(leaving)["name"]
    SERVICE.get("POST", f"/v1/vms/{exited}/stop")
    brief = sandbox_on(leaving, "few")
    before = (box.get_info(), listed(), SERVICE.get("GET", "/v1/self")["token"]["used"]["vms"] - 1)
    brief.set_timeout(60)
    ends = brief.get_info().end_at

    counts, is_over = [], threading.Event()

    def read_on():
        while not is_over.wait(0.2):
            counts.append(int(box.files.read("/tmp/count")))

    def evict():
        try:
            kubectl("drain", "node-2", "--ignore-daemonsets", "--delete-emptydir-data", "--timeout=240s")
        finally:
            is_over.set()

    at_once(read_on, evict)
    eventually(lambda: leaving not in holders().values())
    assert len(objects("leases", "ramet.dev/state=lost")) == 1
    assert len(counts) > 5 and counts == sorted(counts), counts
    assert (box.get_info(), listed(), SERVICE.get("GET", "/v1/self")["token"]["used"]["vms"]) == before
    assert box.files.read("/kept") == "a file"
    assert {one.pid for one in box.commands.list()} == {counter.pid, echo.pid}
    eventually(lambda: int(box.files.read("/tmp/count")) > counts[-1])
    again = box.commands.connect(echo.pid)
    box.commands.send_stdin(echo.pid, "it\n")
    assert again.wait().stdout == "got it\n"

    assert paused.get_info().state == SandboxState.PAUSED and paused.connect().files.read("/kept") == "while paused"
    assert SERVICE.get("GET", "/v1/vms/" + vm["id"]) == vm
    SERVICE.get("POST", f"/v1/vms/{vm['name']}/unpause")
    assert SERVICE.run(vm["name"], "cat /kept") == "of a VM\n" == SERVICE.run(SERVICE.clone(snapshot="mine")["name"], "cat /kept")
    assert SERVICE.names("snapshots") == [snapshot["name"]]
    SERVICE.refuses(410, "was lost", "GET", "/v1/vms/" + exited)
    SERVICE.get("DELETE", "/v1/vms/" + exited)

    eventually(lambda: brief.sandbox_id not in holders())
    assert 0 <= time.time() - ends.timestamp() and not brief.is_running()


def stopped_node():
    doomed, safe = pod_on("node-2"), pod_on("node-1")
    box, survivor = sandbox_on(doomed, "few"), sandbox_on(safe)
    vm = vm_on(doomed)["name"]
    [gateway] = [Gateway(pod["status"]["podIP"], 8443) for pod in pods("gateway") if pod["spec"]["nodeName"] == "node-1"]
    subprocess.run(["cluster", "stop-node", "node-2"], check=True)

    def is_reported_lost():
        answers = [gateway.ask("GET", "/sandboxes/" + box.sandbox_id, token="few"), gateway.ask("GET", "/v1/vms/" + vm)]
        assert {status for status, _ in answers} <= {503, 410}, answers
        assert vm not in str(gateway.ask("GET", "/v1/vms"))
        return all(status == 410 for status, _ in answers)

    eventually(is_reported_lost)
    gateway.refuses(410, "'kind': 'lost'", "POST", f"/v1/vms/{vm}/exec", {"command": ["true"]})
    gateway.refuses(404, "there is no sandbox", "GET", "/sandboxes/" + box.sandbox_id)
    refused("was lost with its node", box.get_info)
    refused("was lost with its node", box.commands.run, "true")
    assert not box.is_running() and box.sandbox_id not in listed(api_key=key("few")) and vm not in gateway.names()
    assert gateway.metric('ramet_cluster_holdings{kind="sandbox",state="lost"}') >= 1
    assert survivor.commands.run("echo well").stdout == "well\n"
    assert gateway.get("GET", "/v1/self", token="few")["token"]["used"]["vms"] == len(listed(api_key=key("few")))

    subprocess.run(["cluster", "start-node", "node-2"], check=True)
    eventually(lambda: doomed not in kubectl("get", "pods"))
    refused("was lost with its node", box.get_info)
    assert box.kill()
    refused("NotFound", box.get_info)


def crashes():
    pod = pod_on("node-1")
    box, paused = sandbox_on(pod), sandbox_on(pod)
    paused.files.write("/kept", "on the disk")
    paused.pause()

    def attempt(call):
        try:
            return call()
        except (e2b.SandboxException, e2b.exceptions.ServiceBusyException) as error:
            return str(error)

    daemon = json.loads(kubectl("exec", pod, "--", "ramet", "daemon", "status", "--json"))["pid"]
    kubectl("exec", pod, "--", "sh", "-c", f"kill -KILL {daemon}")
    eventually(lambda: kubectl("logs", pod).count("serving") == 2)
    assert box.commands.run("echo alive").stdout == "alive\n"

    # The first process's only child is the client, whose end is the container's.
    subprocess.run(["kubectl", "exec", pod, "--", "sh", "-c", "kill -KILL $(cut -d ' ' -f 1 /proc/1/task/1/children)"], check=False)
    eventually(lambda: "was lost" in str(attempt(box.get_info)))
    eventually(lambda: len(pods("node")) == 2)
    assert paused.connect().files.read("/kept") == "on the disk"


def no_room():
    """Both nodes are full, so a pod that is deleted must wait for its successor."""
    leaving = pod_on("node-1")
    vms = [SERVICE.get("POST", "/v1/vms", {"image": "base", "memory_mib": 2048}, token="big")["name"] for _ in range(2)]
    SERVICE.refuses(507, "is full", "POST", "/v1/vms", {"snapshot": "warm"})
    [vm] = [one for one in vms if holders()[one] == leaving]
    SERVICE.run(vm, "echo waited > /kept", "big")
    kubectl("cordon", "node-1", "node-2")
    kubectl("delete", "pod", leaving, "--wait=false")
    eventually(lambda: "waits for a node with room" in kubectl("logs", leaving))
    assert SERVICE.run(vm, "cat /kept", "big") == "waited\n" and holders()[vm] == leaving
    kubectl("uncordon", "node-1", "node-2")
    kubectl("wait", "--for=delete", "pod/" + leaving, "--timeout=200s")
    assert SERVICE.run(vm, "cat /kept", "big") == "waited\n"
    SERVICE.clear("big")


def revoked_token():
    vm = SERVICE.clone("gone")["name"]
    subprocess.run("""ramet token revoke gone
        kubectl create secret generic ramet-tokens --from-file="$RAMET_HOME/tokens.json" --dry-run=client -o yaml | kubectl replace -f -""",
                   shell=True, check=True)
    # A kubelet would see the change within a minute, and looks at once when a pod changes.
    kubectl("annotate", "pods", "-l", "app.kubernetes.io/name=ramet", "tokens=changed")
    for gateway in gateways():
        eventually(lambda: gateway.ask("GET", "/v1/vms/" + vm, token="gone")[0] == 401)
    eventually(lambda: '"status": "paused"' in kubectl("exec", holders()[vm], "--", "ramet", "inspect", vm))
    kubectl("exec", holders()[vm], "--", "ramet", "rm", "-f", "-t", "0", vm)
    eventually(lambda: holders() == {})


def upgrade():
    """Every pod is replaced, so a sandbox may move twice."""
    boxes = [sandbox_on(pod["metadata"]["name"]) for pod in pods("node")]
    old = set(holders().values())
    for box in boxes:
        box.commands.run(COUNTER, background=True, timeout=0).disconnect()
    subprocess.run(["helm", "upgrade", "ramet", os.environ["CHECKOUT"] + "/distribution/helm/ramet", "--reuse-values", "--wait",
                    "--set", "sandboxes.nodes.settings=# costs $(POD) and $$"], check=True)
    kubectl("wait", "--for=delete", "--timeout=200s", *["pod/" + name for name in old])
    assert len(holders()) == 2 and not old & set(holders().values())
    assert kubectl("exec", holders()[boxes[0].sandbox_id], "--", "cat", "state/config.toml") == "# costs $(POD) and $$\n"
    for box in boxes:
        count = int(box.files.read("/tmp/count"))
        eventually(lambda: int(box.files.read("/tmp/count")) > count)


def refused_move():
    """The only other node has a VM of the same name, and so fails after it has taken the lease."""
    leaving, other = pod_on("node-2"), pod_on("node-1")
    vm = vm_on(leaving)["name"]
    SERVICE.run(vm, "echo back again > /kept")
    kubectl("exec", other, "--", "ramet", "clone", "warm", "--name", vm)
    kubectl("cordon", "node-1", "node-2")
    kubectl("delete", "pod", leaving, "--wait=false")
    eventually(lambda: "waits for a node" in kubectl("logs", leaving))
    assert kubectl("logs", leaving).count("cannot move") == 3
    assert SERVICE.run(vm, "cat /kept") == "back again\n" and holders()[vm] == leaving
    assert "moving" not in kubectl("exec", other, "--", "sh", "-c", "ramet snapshot ls; ls state/transit")
    kubectl("uncordon", "node-1", "node-2")
    kubectl("wait", "--for=delete", "pod/" + leaving, "--timeout=200s")
    assert SERVICE.run(vm, "cat /kept") == "back again\n"
    kubectl("exec", other, "--", "ramet", "rm", "-f", "-t", "0", vm)


def removal():
    Sandbox.create("warm"), SERVICE.clone(), Sandbox.create("warm").pause()
    subprocess.run(["helm", "uninstall", "ramet"], check=True)
    eventually(lambda: kubectl("get", "pods,leases", "-o", "name") == "")
    assert kubectl("get", "secrets", "-o", "name") == "secret/ramet-tokens\n"
    sys.exit()


def spread_out():
    """Undoes what an earlier function has done to the pods."""
    kubectl("uncordon", "node-1", "node-2")
    for component in ("node", "gateway"):
        eventually(lambda: len(pods(component)) == 2 == len(objects("pods", "app.kubernetes.io/component=sandbox-" + component)))
        first, second = pods(component)
        if first["spec"]["nodeName"] == second["spec"]["nodeName"]:
            kubectl("cordon", first["spec"]["nodeName"])
            kubectl("delete", "pod", second["metadata"]["name"])
            eventually(lambda: len(pods(component)) == 2)
            kubectl("uncordon", first["spec"]["nodeName"])
    eventually(lambda: all(gateway.metric('ramet_cluster_nodes{ready="true"}') == 2 for gateway in gateways()))


def short_lives():
    """For counting the requests that they cost."""
    for _ in range(10):
        with Sandbox.create("warm") as box:
            box.set_timeout(60)
            assert box.commands.run("echo once").stdout == "once\n"


if __name__ == "__main__":
    globals()[sys.argv[1]]()
    clear()
