import dev.ramet.sdk.Clone;
import dev.ramet.sdk.ClonePool;
import dev.ramet.sdk.Ramet;
import dev.ramet.sdk.RametFailure;
import dev.ramet.sdk.Snapshot;
import dev.ramet.sdk.Template;

static final String ODD = "$é😀\"\\\tend";

void main() throws Exception {
    Ramet ramet = Ramet.find();
    Template idle = Template.image("builtin/busybox").withCommand("sleep", "100000").withEnvironment("ODD=" + ODD);
    try (Clone box = ramet.start(idle)) {
        IO.println(box.exec("sh", "-c", "printf %s \"$ODD$0\"", ODD).equals(ODD + ODD) ? "text stays text" : "text was changed");
        IO.println(box.exec("sh", "-c", "yes | tr -d '\\n' | head -c 5000000").length());
        IO.println(failure(() -> box.exec("sh", "-c", "echo why >&2; exit 3")));
        IO.println(failure(() -> box.execIn("db", "true")).replace(box.name(), "it"));
    }

    Consumer<Clone> setUp = source -> IO.println(source.exec("sh", "-c", "echo from the set-up > /note; echo set up"));
    ramet.prepare("notes", idle, setUp);
    Snapshot snapshot = ramet.prepare("notes", idle, setUp);
    try (Clone first = snapshot.newClone()) {
        IO.println(first.exec("sh", "-c", "cat /note; rm /note"));
        Thread waiting = Thread.ofPlatform().start(() -> IO.println(failure(() -> first.exec("sleep", "4321"))));
        while (!first.exec("ps").contains("4321")) {
            Thread.sleep(50);
        }
        waiting.interrupt();
        waiting.join();
        while (first.exec("ps").contains("4321")) {
            Thread.sleep(50);
        }

        String pid = ramet.run("daemon", "status", "--json").replaceAll("(?s).*?\"pid\": (\\d+).*", "$1");
        ProcessHandle.of(Long.parseLong(pid)).orElseThrow().destroyForcibly();
        try (Clone second = snapshot.newClone()) {
            IO.println(second.exec("cat", "/note"));
        }
    }
    AtomicBoolean isFirst = new AtomicBoolean(true);
    ClonePool pool = snapshot.pool(2, _ -> {
        if (isFirst.getAndSet(false)) {
            throw new AssertionError("not warm");
        }
    });
    pool.close();
    IO.println(ramet.run("ls", "-aq").isEmpty() ? "the pool has left nothing" : "the pool has left a clone");
    String refusal = failure(() -> ramet.start(Template.image("oci:absent")));
    IO.println(refusal.contains("absent") ? "refused by name" : refusal);
}

String failure(Runnable work) {
    try {
        work.run();
        return "it did not fail";
    } catch (RametFailure e) {
        return e.getMessage().replace('\n', ' ');
    }
}
