package dev.ramet.benchmark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Architecture;
import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.service.PluginInfo;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.sdk.Ramet;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Folders;
import dev.ramet.support.GuestKit;
import dev.ramet.support.HostTool;
import dev.ramet.support.Parallel;
import dev.ramet.support.Resources;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Runs whole client processes as the caller would, and removes what they made. */
final class Rig implements AutoCloseable {
    private static final Duration DEADLINE = Duration.ofMinutes(30);
    /** It finds a program on the caller's path, and so in the caller's virtual environment. */
    private static final HostTool ENV = new HostTool("env", "coreutils");

    final Services services;
    final Plot plot = new Plot();

    private final Caller caller;
    private final HostTool client;
    private final Undo cleanUp = new Undo();
    private final String prefix =
            "bench-" + Long.toHexString(ThreadLocalRandom.current().nextLong(1L << 32)) + "-";

    private String hypervisor = VmSpec.Backends.AUTO;

    Rig(Services services, Caller caller) {
        this.services = services;
        this.caller = caller;
        client = new HostTool(
                services.home().libexec().resolveSibling("bin/ramet").toString(), "ramet");
        cleanUp.add(() -> services.snapshots().list().stream()
                .map(SnapshotInfo::name)
                .filter(this::isOurs)
                .forEach(name -> services.snapshots().remove(name, true)));
        cleanUp.add(() -> services.groups().snapshots().stream()
                .map(GroupSnapshotInfo::name)
                .filter(this::isOurs)
                .forEach(tag -> services.groups().removeSnapshot(tag, true)));
        cleanUp.add(this::clear);
    }

    String name(String part) {
        return prefix + part;
    }

    /** For a service that is called directly. */
    Caller quietCaller() {
        return new Caller(caller.directory(), caller.environment(), Progress.SILENT);
    }

    void say(String step) {
        caller.progress().notice(step);
    }

    /** From now on a {@code run} that names no hypervisor gets this one. */
    void use(String chosen) {
        hypervisor = chosen;
    }

    /** Those that are installed, best first. */
    List<String> hypervisors() {
        return services.host().plugins().stream()
                .filter(plugin -> plugin.kind().equals("hypervisor") && plugin.available())
                .map(PluginInfo::name)
                .toList();
    }

    /** The program in {@code builtin/busybox}. */
    Path busybox() {
        return new GuestKit(services.home(), Architecture.HOST).busybox();
    }

    Path clientPath() {
        return client.path();
    }

    String ramet(String... arguments) {
        List<String> words = new ArrayList<>(List.of(arguments));
        if (words.getFirst().equals("run") && !words.contains("--hypervisor")) {
            words.addAll(1, List.of("--hypervisor", hypervisor));
        }
        return run(client, words.toArray(String[]::new));
    }

    String rametAt(Path home, String... arguments) {
        return run(Map.of("RAMET_HOME", home.toString()), client, arguments);
    }

    String rametWith(Map<String, String> variables, String... arguments) {
        return run(variables, client, arguments);
    }

    Ramet client() {
        return Ramet.at(client.path())
                .withEnvironment(caller.environment())
                .withEnvironment(Map.of("RAMET_HOME", services.home().state().toString()));
    }

    /** An image's relative path, as the caller meant it. */
    String anywhere(String image) {
        String[] parts = image.split(":", 2);
        return parts[0].matches("oci|oci-archive|docker-archive") && parts.length > 1
                ? parts[0] + ":" + caller.directory().resolve(parts[1]).normalize()
                : image;
    }

    String run(HostTool tool, String... arguments) {
        return run(Map.of(), tool, arguments);
    }

    /** Snapshots an idle BusyBox under this name, and returns what it ran on. */
    String snapshotBusybox(String name, String... options) {
        return snapshotBusybox(name, List.of("sleep", "86400"), options);
    }

    String snapshotBusybox(String name, List<String> command, String... options) {
        say(("Booting builtin/busybox " + String.join(" ", options)).strip());
        ramet(Stream.of(
                        List.of("run", "-d", "--no-cache", "--name", name),
                        List.of(options),
                        List.of("builtin/busybox"),
                        command)
                .flatMap(List::stream)
                .toArray(String[]::new));
        turnIntoSnapshot(name);
        return engineOf(name);
    }

    /** Takes a snapshot that has the VM's name, and removes the VM. */
    void turnIntoSnapshot(String vm) {
        ramet("snapshot", "create", vm, "--tag", vm);
        remove(vm);
    }

    /** A temporary folder, which the clean-up deletes. */
    static Path newFolder(Undo cleanUp) throws IOException {
        Path folder = Files.createTempDirectory("ramet-bench");
        cleanUp.add(() -> Folders.delete(folder));
        return folder;
    }

    String engineOf(String snapshot) {
        SnapshotInfo info = services.snapshots().get(snapshot);
        return info.hypervisor() + ", " + info.accelerator().name().toLowerCase(Locale.ROOT);
    }

    /** What this host cannot measure becomes a row that says why. */
    List<Report> orSkip(String subject, Supplier<List<Report>> measure) {
        try {
            return measure.get();
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            List<String> lines = String.valueOf(e.getMessage()).lines().toList();
            if (lines.size() < 2) {
                return List.of(Report.skipped(subject, String.join("", lines)));
            }
            // A row has room for one line, and a program names the cause of its failure last.
            say("Skipping " + subject + ": " + e.getMessage());
            return List.of(Report.skipped(subject, lines.getFirst() + " ... " + lines.getLast()));
        }
    }

    /** Measures on each that is installed, and clears up after it. */
    List<Report> onEachHypervisor(String subject, Function<String, List<Report>> measure) {
        List<Report> reports = new ArrayList<>();
        for (String each : hypervisors()) {
            orSkip(subject, () -> measure.apply(each)).forEach(report -> reports.add(report.on(each)));
            clear();
        }
        return reports;
    }

    /** The space of this folder of the home, in which a file with several names counts once. */
    long bytesIn(String folder) {
        String report = run(
                new HostTool("du", "coreutils"), "-s", "-B1", services.home().state() + "/" + folder);
        return Long.parseLong(report.split("\t", 2)[0]);
    }

    /** Returns once nothing is being made ahead. */
    void awaitRefills() {
        while (services.pools().list().stream().anyMatch(pool -> pool.ready() < pool.count() && pool.error() == null)) {
            rest(Duration.ofMillis(20));
        }
    }

    /** Ends its VMs, and what was made ahead unasked. */
    void clear() {
        services.pools().prune();
        Parallel.forEach(
                services.groups().list().stream()
                        .map(GroupInfo::name)
                        .filter(this::isOurs)
                        .toList(),
                4,
                group -> services.groups().down(group, Duration.ZERO, true));
        removeVms();
    }

    List<VmInfo> vms() {
        return services.vms().list().stream()
                .map(Vm::info)
                .filter(vm -> isOurs(vm.name()))
                .toList();
    }

    /** Throws, with how to install it, unless the caller or the daemon has this program. */
    void require(HostTool tool) {
        preferCallers(tool).availability().require();
    }

    private HostTool preferCallers(HostTool tool) {
        return tool.onPathOf(caller).orElse(tool);
    }

    String run(Map<String, String> variables, HostTool tool, String... arguments) {
        ProcessBuilder command = preferCallers(tool)
                .command(arguments)
                .directory(caller.directory().toFile());
        command.environment().clear();
        command.environment().putAll(caller.environment());
        command.environment().put("RAMET_HOME", services.home().state().toString());
        command.environment().putAll(variables);
        return tool.run(command, DEADLINE);
    }

    /** Runs one of this bundle's Python programs, and returns what it printed. */
    String python(String resource, Map<String, String> variables, String... arguments) {
        return pythonUnder(List.of(), resource, variables, arguments);
    }

    /** The same, as the command of another, such as {@code unshare}. */
    String pythonUnder(List<String> wrapper, String resource, Map<String, String> variables, String... arguments) {
        String script = new String(Resources.read(Rig.class, resource), UTF_8);
        return run(
                variables,
                ENV,
                Stream.of(wrapper, List.of("python3", "-c", script), List.of(arguments))
                        .flatMap(List::stream)
                        .toArray(String[]::new));
    }

    void remove(String vm) {
        services.vms().get(vm).forceRemove(Duration.ZERO, true);
    }

    void removeVms() {
        Parallel.forEach(vms(), 8, vm -> remove(vm.name()));
    }

    /** Lets what the last step set off in the background, such as the end of a namespace, finish. */
    static void rest(Duration time) {
        try {
            Thread.sleep(time);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    static String retry(Supplier<String> query, BooleanSupplier mayYetAnswer, Duration pause) {
        long deadline = System.nanoTime() + DEADLINE.toNanos();
        while (true) {
            try {
                return query.get();
            } catch (RametException e) {
                if (System.nanoTime() > deadline || !mayYetAnswer.getAsBoolean()) {
                    throw e;
                }
                rest(pause);
            }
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
