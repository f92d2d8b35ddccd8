// What E2bTest does with E2B's JavaScript client.
import assert from "node:assert/strict";
import { Sandbox } from "e2b";

const box = await Sandbox.create({ envs: { GREETING: "hello" } });
assert.equal((await box.commands.run("echo $GREETING $(id -un)")).stdout, "hello user\n");
await assert.rejects(box.commands.run("echo wrong >&2; exit 3"), { exitCode: 3, stderr: "wrong\n" });

const seen = Promise.withResolvers();
const watch = await box.files.watchDir("/tmp", seen.resolve);
await box.commands.run("mkdir /tmp/made");
assert.equal((await seen.promise).name, "made");
await watch.stop();

await box.files.write([{ path: "one/ä", data: "first" }, { path: "two", data: new Blob(["second"]) }]);
assert.deepEqual((await box.files.list("one")).map((entry) => entry.path), ["/home/user/one/ä"]);
assert.equal(await (await fetch(await box.downloadUrl("two"))).text(), "second");

let shown = "";
const terminal = await box.pty.create({ cols: 91, rows: 17, onData: (bytes) => { shown += Buffer.from(bytes); } });
await box.pty.sendInput(terminal.pid, Buffer.from("stty size; exit\n"));
await terminal.wait();
assert.match(shown, /17 91/);

const sleeper = await box.commands.run("sleep 600", { background: true });
await box.pause();
await assert.rejects(sleeper.wait(), /was paused/);
assert.equal(await box.isRunning(), false);
const again = await Sandbox.connect(box.sandboxId);
assert.deepEqual((await again.commands.list()).map((command) => command.pid), [sleeper.pid]);
assert.equal(await again.kill(), true);
assert.deepEqual(await Sandbox.list().nextItems(), []);
