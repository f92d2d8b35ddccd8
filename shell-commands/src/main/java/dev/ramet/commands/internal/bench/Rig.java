package dev.ramet.commands.internal.bench;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.Services;
import dev.ramet.support.HostTool;
import dev.ramet.support.Undo;
import java.time.Duration;
import java.util.concurrent.ThreadLocalRandom;

/** Runs whole client processes as the caller would, and removes what they made. */
final class Rig implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofMinutes(10);

    final Services services;

    private final Invocation invocation;
    private final HostTool client;
    private final Undo cleanUp = new Undo();
    private final String prefix =
            "bench-" + Long.toHexString(ThreadLocalRandom.current().nextLong(1L << 32)) + "-";

    Rig(Invocation invocation) {
        this.invocation = invocation;
        services = invocation.services();
        client = new HostTool(
                services.home().libexec().resolveSibling("bin/ramet").toString(), "ramet");
        cleanUp.add(() -> services.snapshots().list().stream()
                .map(SnapshotInfo::name)
                .filter(this::isOurs)
                .forEach(name -> services.snapshots().remove(name, true)));
        cleanUp.add(this::removeVms);
    }

    String name(String part) {
        return prefix + part;
    }

    void say(String step) {
        invocation.progress().notice(step);
    }

    String ramet(String... arguments) {
        return run(client, arguments);
    }

    String run(HostTool tool, String... arguments) {
        ProcessBuilder command = tool.command(arguments)
                .directory(invocation.client().directory().toFile());
        command.environment().clear();
        command.environment().putAll(invocation.client().environment());
        command.environment().put("RAMET_HOME", services.home().state().toString());
        return tool.run(command, DEADLINE);
    }

    void afterwards(AutoCloseable step) {
        cleanUp.add(step);
    }

    void remove(String vm) {
        services.vms().get(vm).forceRemove(Duration.ZERO);
    }

    void removeVms() {
        services.vms().list().stream()
                .map(vm -> vm.info().name())
                .filter(this::isOurs)
                .forEach(this::remove);
    }

    /** Lets what the last step set off in the background, such as the end of a namespace, finish. */
    static void rest(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    private boolean isOurs(String name) {
        return name.startsWith(prefix);
    }

    @Override
    public void close() {
        cleanUp.close();
    }
}
