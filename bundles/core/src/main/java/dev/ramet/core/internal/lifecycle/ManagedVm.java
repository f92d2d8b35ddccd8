package dev.ramet.core.internal.lifecycle;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.VmInterface;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Balloon;
import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.Copy;
import dev.ramet.api.vm.FileChange;
import dev.ramet.api.vm.Follower;
import dev.ramet.api.vm.GuestProcess;
import dev.ramet.api.vm.GuestUsage;
import dev.ramet.api.vm.HealthLog;
import dev.ramet.api.vm.KeptCommands;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.PortConnection;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Usage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmInfo.Health;
import dev.ramet.api.vm.VmInfo.Status;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.health.HealthChecks;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.keeper.Postmortem;
import dev.ramet.core.internal.launch.Recipe;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.launch.Suspension;
import dev.ramet.core.internal.launch.VmNetworks;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestChannel;
import dev.ramet.core.internal.link.GuestConnection;
import dev.ramet.core.internal.link.GuestFileSystem;
import dev.ramet.core.internal.link.GuestKeptCommands;
import dev.ramet.core.internal.log.InheritedLog;
import dev.ramet.core.internal.log.OutputLog;
import dev.ramet.core.internal.model.ImageFiles;
import dev.ramet.core.internal.model.Offsets;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.core.internal.model.VmState;
import dev.ramet.linux.DiskUsage;
import dev.ramet.support.Captured;
import dev.ramet.support.Folders;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** The one handle that a daemon has on a VM. */
public final class ManagedVm implements Vm, Suspension {

    private final VmCell cell;
    private final OutputLog log;
    private final Lifecycle lifecycle;
    private final Backends backends;
    private final VmNetworks networks;
    private final AnonymousVolumes volumes;
    private final VmTable table;
    private volatile boolean clientAttached;

    ManagedVm(
            VmCell cell,
            OutputLog log,
            Lifecycle lifecycle,
            Backends backends,
            VmNetworks networks,
            AnonymousVolumes volumes,
            VmTable table) {
        this.cell = cell;
        this.log = log;
        this.lifecycle = lifecycle;
        this.backends = backends;
        this.networks = networks;
        this.volumes = volumes;
        this.table = table;
    }

    @Override
    public VmRecord record() {
        return cell.record();
    }

    @Override
    public Path folder() {
        return cell.folder();
    }

    @Override
    public VmInfo info() {
        return record().info();
    }

    @Override
    public VmSpec spec() {
        return record().spec();
    }

    @Override
    public void start(Progress progress) {
        lifecycle.bootForUser(progress);
    }

    /** Writes its record, so that it outlasts the daemon even if it is not started. */
    public void store() {
        cell.intend(UnaryOperator.identity(), false);
    }

    public LayerMerger layers() {
        return new LayerMerger(cell, lifecycle, backends);
    }

    /** Starts a clone. */
    public void restore(Recipe recipe) {
        lifecycle.restore(recipe);
    }

    @Override
    public Attachment startAttached(Progress progress) {
        return attachWhile(() -> lifecycle.bootForUser(progress));
    }

    /** Attaches to the workload that this starts. */
    public Attachment attachWhile(Runnable start) {
        return lifecycle.exclusively(() -> {
            if (cell.state().hasVmm()) {
                throw RametException.conflict("the VM " + record().name() + " is already running");
            }
            try (Undo undo = new Undo()) {
                undo.add(() -> cell.note(vm -> vm.withForeground(false)));
                undo.add(log::stopWaitingForClient);
                cell.intend(vm -> vm.withForeground(true), false);
                clientAttached = true;
                log.waitForClient();
                Offsets before = log.open();
                undo.add(log::close);
                start.run();
                undo.keep();
                return new Foreground(cell, lifecycle, log, before, Offsets.START);
            }
        });
    }

    @Override
    public void stop(Duration grace) {
        stop(record().resolved().lifecycle().stopSignal(), grace);
    }

    @Override
    public void stop(int signal, Duration grace) {
        lifecycle.stop(signal, grace);
        lifecycle.removeIfDisposable();
    }

    /** Kills its workload, whose exit then has this reason as its error. No restart policy starts it again. */
    void stopBecause(String reason) {
        lifecycle.explainNextExit(reason);
        stop(Duration.ZERO);
    }

    @Override
    public void signal(int signal) {
        if (signal == Signals.KILL && cell.state() instanceof VmState.Restarting) {
            stop(Duration.ZERO);
            return;
        }
        Run run = lifecycle.requireRun();
        if (signal == Signals.KILL) {
            stop(Duration.ZERO);
        } else {
            requireUnpaused();
            lifecycle.requireReachable(run);
            // In its turn, or a snapshot would pass the pending signal on to its clones.
            lifecycle.exclusively(() -> {
                run.workload().signal(signal);
                return run;
            });
        }
    }

    @Override
    public void pause() {
        lifecycle.pause();
    }

    @Override
    public void unpause() {
        lifecycle.unpause();
    }

    @Override
    public void cutPower() {
        lifecycle.cutPower();
    }

    @Override
    public void offsetClock(Duration offset) {
        Run run = lifecycle.requireRun();
        lifecycle.exclusively(() -> {
            requireUnpaused();
            if (!offset.isZero() && record().boot().accelerator() == Accelerator.NATIVE) {
                throw RametException.unsupported("the VM " + record().name()
                        + " is a sandbox, which has the host's clock; run it with another --hypervisor");
            }
            run.agent().thaw(offset);
            return run;
        });
    }

    @Override
    public void remove() {
        remove(false);
    }

    @Override
    public void remove(boolean withVolumes) {
        lifecycle.remove(withVolumes);
    }

    @Override
    public void forceRemove(Duration grace) {
        forceRemove(grace, false);
    }

    @Override
    public void forceRemove(Duration grace, boolean withVolumes) {
        lifecycle.forceRemove(grace, withVolumes);
    }

    @Override
    public void rename(String name) {
        lifecycle.exclusively(() -> {
            lifecycle.requirePresent();
            table.rename(this, name, () -> cell.intend(vm -> vm.changeSpec(spec -> spec.withName(name)), true));
            if (cell.state().hasVmm()) {
                networks.announce(record(), folder());
            }
            return name;
        });
    }

    @Override
    public void update(Quota quota) {
        reconfiguration().update(quota);
    }

    @Override
    public void setEgress(Egress egress) {
        reconfiguration().setEgress(egress);
    }

    @Override
    public void setRestartPolicy(RestartPolicy policy) {
        reconfiguration().setRestartPolicy(policy);
    }

    @Override
    public void annotate(Map<String, String> annotations) {
        reconfiguration().annotate(annotations);
    }

    @Override
    public void connect(NetworkSpec.Join join, List<String> aliases, Map<String, String> links) {
        reconfiguration().connect(join, aliases, links);
    }

    @Override
    public void disconnect(@Nullable String network) {
        reconfiguration().disconnect(network);
    }

    void dropSpare() {
        lifecycle.dropSpare();
    }

    @Override
    public Term term() {
        return record().term();
    }

    @Override
    public void setTerm(Term term) {
        cell.intend(vm -> vm.withTerm(term), false);
        watchTerm();
    }

    void watchTerm() {
        Term term = term();
        if (term.isLimited()) {
            lifecycle.inBackground(() -> lifecycle.removeAtEndOf(term));
        }
    }

    /** Its record comes first, so that no crash leaves a volume that belongs to no VM. */
    void publishVolumes() {
        if (volumes.publish(cell) && !record().removeOnExit()) {
            lifecycle.inBackground(() -> volumes.sync(cell));
        }
    }

    @Override
    public int awaitExit() {
        return exitStatus(cell, VmState::isAtRest);
    }

    @Override
    public int awaitNextExit() {
        return nextExitStatus(cell);
    }

    static int nextExitStatus(VmCell cell) {
        return exitStatus(cell, state -> state.isAtRest() || state instanceof VmState.Restarting);
    }

    private static int exitStatus(VmCell cell, Predicate<VmState> hasEnded) {
        VmState.Outcome outcome = cell.await(hasEnded).outcome();
        Integer status = outcome == null ? null : outcome.exitCode();
        if (status == null) {
            throw RametException.conflict("the VM " + cell.record().name() + " has no exit status: "
                    + (outcome == null ? "it has not been started" : outcome.error()));
        }
        return status;
    }

    @Override
    public void awaitHealthy(Duration timeout) {
        if (record().resolved().health() == null) {
            return;
        }
        String name = record().name();
        VmState reached = cell.await(
                        state -> state.isAtRest() || (state.hasVmm() && state.health() == Health.HEALTHY), timeout)
                .orElseThrow(() -> {
                    String detail = healthLog().probes().stream()
                            .reduce((_, last) -> last)
                            .filter(probe -> !probe.passed())
                            .map(probe -> "; the last check gave " + HealthChecks.describe(probe))
                            .orElse("");
                    int restarts = info().restarts();
                    return new RametException("the VM %s was not healthy within %d s%s%s"
                            .formatted(
                                    name,
                                    timeout.toSeconds(),
                                    detail,
                                    restarts == 0 ? "" : "; it has ended and been restarted " + restarts + " times"));
                });
        if (reached.health() != Health.HEALTHY) {
            throw new RametException(
                    "the VM %s exited with status %d before it was healthy".formatted(name, awaitExit()));
        }
    }

    @Override
    public Attachment exec(ProcessSpec process, Place place) {
        return exec(process, place, false);
    }

    @Override
    public Attachment execWatched(ProcessSpec process, Place place) {
        return exec(process, place, true);
    }

    @Override
    public KeptCommands keptCommands() {
        return new GuestKeptCommands(this::enter, asked -> SpecResolver.exec(record(), asked, Place.CONTAINER));
    }

    @Override
    public ContainerFiles files(String user) {
        return new GuestFileSystem(this::enter, record(), user);
    }

    @Override
    public PortConnection dial(int port) {
        return GuestConnection.dial(enter(), port);
    }

    @Override
    public void copyOut(String path, Copy.Reader reader) throws IOException {
        copies().out(path, reader);
    }

    @Override
    public void copyIn(String path, Copy.Mode mode, Copy.Writer writer) throws IOException {
        copies().in(path, mode, writer);
    }

    @Override
    public void exportFiles(Copy.Reader reader) throws IOException {
        copies().export(reader);
    }

    @Override
    public List<FileChange> changes() {
        return copies().changes();
    }

    @Override
    public List<GuestProcess> processes() {
        return GuestSurvey.processes(enter());
    }

    @Override
    public Follower follow() {
        // An exit is announced a moment before its log is closed, which would end a follower of the next run.
        boolean exited = !cell.state().hasVmm();
        return new WorkloadFollower(exited ? lifecycle.exclusively(log::follow) : log.follow(), cell, lifecycle);
    }

    @Override
    public void resize(TerminalSize size) {
        lifecycle.requireRun().workload().resize(size);
    }

    @Override
    public Usage usage() {
        Long pid = info().pid();
        Optional<Duration> cpu = Optional.ofNullable(pid)
                .flatMap(ProcessHandle::of)
                .flatMap(vmm -> vmm.info().totalCpuDuration());
        try {
            return pid == null || cpu.isEmpty() ? Usage.NONE : new Usage(cpu.get(), ProcFiles.proportionalBytes(pid));
        } catch (IOException ended) {
            return Usage.NONE;
        }
    }

    @Override
    public Optional<GuestUsage> guestUsage() {
        return cell.state().status() == Status.RUNNING
                ? lifecycle.run().map(Run::agent).flatMap(GuestMeter::read)
                : Optional.empty();
    }

    @Override
    public long diskBytes() {
        Disk disk = cell.record().disk();
        try {
            return disk.layers().isEmpty()
                    ? 0
                    : DiskUsage.of(folder().resolve(disk.top().file()));
        } catch (IOException removed) {
            return 0;
        }
    }

    @Override
    public long heldBytes() {
        try {
            List<Path> own = Folders.list(folder()).stream()
                    .filter(file -> !ImageFiles.includes(String.valueOf(file.getFileName())))
                    .toList();
            return DiskUsage.of(own) + deletedOpenBytes();
        } catch (IOException removed) {
            return 0;
        }
    }

    boolean hasFolderAsDisk() {
        return record().disk().layers().stream().anyMatch(layer -> layer.format() == DiskFormat.TREE);
    }

    /** A sandbox's files are the host's own, so it can go on writing one that no folder lists. */
    long deletedOpenBytes() {
        Optional<ProcessHandle> keeper = Optional.ofNullable(info().pid())
                .filter(_ -> hasFolderAsDisk())
                .flatMap(ProcessHandle::of)
                .flatMap(ProcessHandle::parent);
        try {
            return keeper.isEmpty() ? 0 : DiskUsage.deletedButOpen(keeper.get().pid(), folder());
        } catch (IOException ended) {
            return 0;
        }
    }

    @Override
    public List<VmInterface> interfaces() {
        VmRecord vm = record();
        return vm.state().hasVmm() ? vm.connectedInterfaces() : List.of();
    }

    @Override
    public HealthLog healthLog() {
        return cell.record().healthLog();
    }

    @Override
    public Optional<Instant> lastExit() {
        VmRecord vm = record();
        VmState.Outcome outcome = vm.state().hasVmm() ? null : vm.state().outcome();
        return outcome != null && vm.boot().started() != null
                ? Optional.of(outcome.time())
                : Optional.ofNullable(vm.lastExit());
    }

    @Override
    public boolean ranOutOfMemory() {
        return Postmortem.of(cell.folder()).killedForMemory();
    }

    private GuestChannel exec(ProcessSpec process, Place place, boolean detached) {
        return enter().exec(SpecResolver.exec(record(), process, place), place, detached);
    }

    private Agent enter() {
        Run run = lifecycle.requireRun();
        requireUnpaused();
        lifecycle.requireReachable(run);
        lifecycle.noteEntry(run);
        Trace.mark("find the VM");
        return run.agent();
    }

    @Override
    public Attachment reattach(String token, long stdoutBytes, long stderrBytes) {
        Offsets delivered = new Offsets(stdoutBytes, stderrBytes);
        Optional<Offsets> base = Foreground.parseToken(token);
        if (base.isPresent()) {
            if (!cell.record().foreground()) {
                throw RametException.conflict(
                        "the VM " + record().name() + " was ended, since its client did not come back in time");
            }
            clientAttached = true;
            return new Foreground(cell, lifecycle, log, base.get(), delivered);
        }
        if (!token.matches("[0-9a-f]{2,16}")) {
            throw RametException.invalid("\"" + token + "\" names no attachment");
        }
        return lifecycle.requireRun().agent().attach(Long.parseUnsignedLong(token, 16), delivered);
    }

    @Override
    public OutputReader logs(boolean follow) {
        return InheritedLog.before(log.read(Offsets.START, follow), folder(), record().created());
    }

    @Override
    public String console() {
        return Postmortem.of(cell.folder()).console();
    }

    @Override
    public Balloon balloon() {
        return lifecycle.balloon(null);
    }

    @Override
    public Balloon setBalloon(int targetMib) {
        return lifecycle.balloon(targetMib);
    }

    @Override
    public <T> Captured<T> whileSuspended(Hypervisor hypervisor, boolean freezeDisk, Capture<T> capture) {
        Run run = lifecycle.requireRun();
        run.letLoad();
        return lifecycle.exclusively(() -> {
            lifecycle.requireNotStopping();
            if (!freezeDisk && record().isRewired()) {
                throw RametException.conflict("the VM " + record().name()
                        + " has joined or left a network since it started; restart it before the snapshot");
            }
            try {
                return lifecycle.running(run).whileSuspended(hypervisor, freezeDisk, (vm, machine, pid, moveOn) -> {
                    lifecycle.requireWorkload(run);
                    return capture.take(vm, machine, pid, moveOn);
                });
            } catch (IOException e) {
                throw RametException.cannot("write the snapshot", e);
            }
        });
    }

    void adopt() {
        boolean foreground = cell.record().foreground();
        if (foreground) {
            log.waitForClient();
        }
        if (cell.state().status() == Status.CREATED) {
            publishVolumes();
        }
        lifecycle.adopt();
        // Only now, since a stop would not find a run that is still being adopted.
        if (foreground) {
            lifecycle.inBackground(this::endUnlessClientReturns);
        }
    }

    private void endUnlessClientReturns() {
        Duration timeout = Timeouts.seconds(backends.settings().reattach_timeout());
        if (cell.await(_ -> !cell.record().foreground(), timeout).isEmpty() && !clientAttached) {
            Foreground.end(cell, lifecycle, log);
        }
    }

    void leave() {
        lifecycle.leave();
    }

    private Reconfiguration reconfiguration() {
        return new Reconfiguration(cell, lifecycle, networks);
    }

    private FileCopies copies() {
        return new FileCopies(cell, lifecycle, this::enter);
    }

    private void requireUnpaused() {
        if (cell.state().status() == Status.PAUSED) {
            throw RametException.conflict(
                    "the VM " + record().name() + " is paused; \"ramet unpause " + record().name() + "\" lets it run");
        }
    }
}
