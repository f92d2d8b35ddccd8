"""Draws a number every 100 ms, and claims too much of it."""

import os
import time

from antithesis import assertions, random

print("ready", file=open("/tmp/ready", "w"), flush=True)
while True:
    time.sleep(0.1)
    if os.path.exists("/tmp/begun"):
        number = random.get_random() % 100
        print("drew", number, flush=True)
        assertions.always(number < 90, "Python stays below 90", {"number": number})
        assertions.sometimes(number > 100, "Python draws over 100", {})
        assertions.reachable("Python draws", {})
