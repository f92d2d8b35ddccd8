"""Prints the milliseconds from asking for a sandbox of a template until its first command's output, in a client that has run before."""
import importlib
import sys
import time


def timed(template: str) -> float:
    sandboxes = importlib.import_module("e2b").Sandbox
    began = time.monotonic()
    with sandboxes.create(template) as sandbox:
        output = sandbox.commands.run("echo ready").stdout
        took = time.monotonic() - began
    if output != "ready\n":
        sys.exit(f"the command printed {output!r}")
    return 1000 * took


try:
    timed(sys.argv[1])
except ModuleNotFoundError:
    sys.exit("python3 has no package e2b")
time.sleep(1)
print(timed(sys.argv[1]))
