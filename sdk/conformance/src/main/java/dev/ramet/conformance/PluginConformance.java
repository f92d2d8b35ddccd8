package dev.ramet.conformance;

import static java.util.Objects.requireNonNull;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Plugin;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.Vms;
import dev.ramet.api.snapshot.Pools;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.osgi.annotation.versioning.ConsumerType;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleException;
import org.osgi.framework.FrameworkUtil;

/** What holds for every plug-in. After each test, its VMs are removed, and nothing of them may be left. */
@ConsumerType
public abstract class PluginConformance<T extends Plugin> {
    private final Class<T> kind;
    private final String name;
    private @Nullable Platform platform;

    PluginConformance(Class<T> kind, String name) {
        this.kind = kind;
        this.name = name;
    }

    protected final Platform platform() {
        return requireNonNull(platform);
    }

    /** Looked up at each call, since a test may restart its bundle. */
    protected final T plugin() {
        List<T> registered = registered();
        assertEquals(1, registered.size(), "the number of " + kind.getSimpleName() + " services named " + name);
        return registered.getFirst();
    }

    @BeforeEach
    final void requireAvailable(Platform started) {
        platform = started;
        plugin().availability().require();
    }

    @AfterEach
    final void leavesNothing() throws IOException {
        List<Vm> vms = platform().service(Vms.class).list();
        List<ProcessHandle> processes = vms.stream()
                .flatMap(vm ->
                        Optional.ofNullable(vm.info().pid())
                                .flatMap(ProcessHandle::of)
                                .flatMap(ProcessHandle::parent)
                                .stream())
                .flatMap(ProcessHandle::descendants)
                .toList();
        vms.forEach(vm -> vm.forceRemove(Duration.ZERO));
        Snapshots snapshots = platform().service(Snapshots.class);
        // Cached boots stay, for the next test.
        snapshots.list().stream()
                .filter(snapshot -> !snapshot.name().startsWith("cache-"))
                .forEach(snapshot -> snapshots.remove(snapshot.name(), false));
        platform().service(Pools.class).prune();
        assertEquals(
                List.of(),
                processes.stream()
                        .filter(ProcessHandle::isAlive)
                        .map(ProcessHandle::info)
                        .toList());
        for (String folder : List.of("vms", "snapshots")) {
            try (Stream<Path> files = Files.list(platform().home().resolve(folder))) {
                assertEquals(
                        List.of(),
                        files.filter(file -> !String.valueOf(file.getFileName()).startsWith("cache-"))
                                .toList());
            }
        }
    }

    @Test
    final void hasANameThatUsersCanType() {
        assertTrue(name.matches("[a-z0-9][a-z0-9-]*") && !name.equals(VmSpec.Backends.AUTO), name);
        assertTrue(platform().service(Host.class).plugins().stream()
                .anyMatch(listed -> listed.name().equals(name) && listed.available()));
    }

    @Test
    final void goesAndComesWithItsBundle() throws BundleException {
        whileStopped(() -> assertEquals(List.of(), registered()));
        plugin().availability().require();
    }

    final void whileStopped(Runnable meanwhile) throws BundleException {
        Bundle bundle = FrameworkUtil.getBundle(plugin().getClass());
        bundle.stop();
        try {
            meanwhile.run();
        } finally {
            bundle.start();
        }
    }

    private List<T> registered() {
        return platform().services(kind).stream()
                .filter(plugin -> plugin.name().equals(name))
                .toList();
    }
}
