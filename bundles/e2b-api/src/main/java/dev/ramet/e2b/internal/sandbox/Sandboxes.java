package dev.ramet.e2b.internal.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.e2b.internal.sandbox.Sandbox.Phase;
import dev.ramet.support.Digests;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Undo;
import dev.ramet.support.Uninterruptible;
import dev.ramet.support.service.MovableSandboxes;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import dev.ramet.support.service.TokenSpec;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life cycle of sandboxes. One thread at a time changes a sandbox, and stores each {@link Phase} first, so that {@link #settle}
 * can finish whatever was cut short.
 */
public final class Sandboxes implements MovableSandboxes, AutoCloseable {
    private static final Duration DEFAULT_TIMEOUT = Duration.ofMinutes(5);

    /** A sandbox that runs, with what it takes to reach it. */
    public record Running(Sandbox sandbox, Vm vm) {}

    private final SandboxStore store;
    private final Tenants tenants;
    private final Holdings holdings;
    private final Templates templates;
    private final NameLocks locks = new NameLocks();
    private final Reaper reaper;

    public Sandboxes(Path folder, Tenants tenants, Templates templates) {
        this.tenants = tenants;
        this.templates = templates;
        store = new SandboxStore(folder);
        holdings = new Holdings(tenants);
        reaper = new Reaper(store, this::settle);
        reaper.start();
    }

    @Override
    public void close() {
        reaper.close();
    }

    /** Those that clients may know of, whoever has made them. */
    public Stream<Sandbox> matching(Predicate<Sandbox> wanted) {
        return store.all().stream().filter(wanted).filter(this::exists);
    }

    public Optional<Sandbox> find(String id) {
        return store.find(id).filter(this::exists);
    }

    public Sandbox get(Tenant tenant, String id) {
        return find(id).filter(sandbox -> sandbox.tenant().equals(tenant.id())).orElseThrow(() -> notFound(id));
    }

    /** Empty once its token has ended. What it returns ends with that token, even if it is the owner's. */
    public Optional<Tenant> tenantOf(Sandbox sandbox) {
        return isOwners(sandbox) ? tenants.bearerOf(tenants.ownersSecret()) : holdings.tenant(sandbox);
    }

    /** Admits the requests for its commands and files. The owner's sandboxes outlast the owner's token, and so get new ones with the next. */
    public String accessToken(Sandbox sandbox) {
        return Digests.hex(
                Digests.of((sandbox.secret() + (isOwners(sandbox) ? tenants.ownersSecret() : "")).getBytes(UTF_8)));
    }

    private boolean isOwners(Sandbox sandbox) {
        return sandbox.tenant().equals(tenants.owner().id());
    }

    /** Empty if it is paused or gone. */
    public Optional<Running> running(String id) {
        return find(id).filter(sandbox -> sandbox.phase() == Phase.RUNNING)
                .flatMap(sandbox -> holdings.vm(sandbox).map(vm -> new Running(sandbox, vm)));
    }

    /** A null timeout stands for the default, here and below. A request that is repeated with its receipt makes no second one. */
    public Sandbox create(Tenant tenant, Settings settings, Launch launch, @Nullable Duration timeout) {
        Duration allowed = allowed(tenant, timeout);
        Sandbox draft = Sandbox.draft(tenant.id(), settings);
        Settings.Receipt receipt = settings.receipt();
        List<String> names =
                receipt == null ? List.of(draft.id()) : List.of(draft.id(), tenant.id() + " " + receipt.key());
        try (NameLocks.Hold _ = locks.take(names);
                Undo undo = new Undo()) {
            Optional<Sandbox> earlier = Optional.ofNullable(receipt).flatMap(given -> madeFor(tenant, given));
            if (earlier.isPresent()) {
                return earlier.get();
            }
            store.put(draft);
            undo.add(() -> discard(draft));
            Templates.Started started = templates.start(tenant, draft, launch);
            Sandbox sandbox = run(draft.withGuest(started.guest()), started.vm(), fromNow(allowed));
            undo.keep();
            return sandbox;
        }
    }

    /** All start, or none remains. */
    public List<Sandbox> fork(Tenant tenant, String id, int count, @Nullable Duration timeout) {
        Duration allowed = allowed(tenant, timeout);
        return change(tenant, id, source -> {
            List<Sandbox> drafts = new ArrayList<>();
            String stem = Sandbox.draft(tenant.id(), source.settings()).vm();
            for (int number = 1; number <= count; number++) {
                Sandbox draft = Sandbox.draft(tenant.id(), source.settings().withReceipt(null))
                        .withGuest(source.guest());
                drafts.add(count == 1 ? draft : draft.withVm(stem + "-" + number));
            }
            Vm original = vmOfRunning(source);
            try (NameLocks.Hold _ = locks.take(drafts.stream().map(Sandbox::id).toList());
                    Undo undo = new Undo()) {
                for (Sandbox draft : drafts) {
                    store.put(draft);
                    undo.add(() -> discard(draft));
                }
                tenant.fork(
                        original,
                        Templates.cloneSpec(
                                tenant, count == 1 ? drafts.getFirst().vm() : stem, count));
                List<Sandbox> forks = drafts.stream()
                        .map(draft -> run(draft, tenant.vm(draft.vm()), fromNow(allowed)))
                        .toList();
                undo.keep();
                return forks;
            }
        });
    }

    public SnapshotInfo snapshot(Tenant tenant, String id, @Nullable String tag) {
        if (tag != null && tag.startsWith(MovableSandboxes.PAUSE_TAGS)) {
            throw RametException.invalid("a snapshot's name cannot begin with " + MovableSandboxes.PAUSE_TAGS);
        }
        return change(tenant, id, sandbox -> tenant.snapshot(vmOfRunning(sandbox), tag));
    }

    public void setTimeout(Tenant tenant, String id, Duration timeout) {
        Duration allowed = allowed(tenant, timeout);
        change(tenant, id, sandbox -> run(sandbox, vmOfRunning(sandbox), fromNow(allowed)));
    }

    public void setRetention(Tenant tenant, String id, Duration retention) {
        change(tenant, id, sandbox -> {
            Sandbox changed = sandbox.withSettings(sandbox.settings().withRetention(retention));
            holdings.vm(changed).ifPresent(vm -> setTerm(vm, changed));
            return put(changed);
        });
    }

    /** Resumes it if it is paused, with a reboot if asked. One that runs is never given less time than it has. */
    public Sandbox connect(Tenant tenant, String id, @Nullable Duration timeout, boolean reboot) {
        Duration allowed = allowed(tenant, timeout);
        return change(tenant, id, sandbox -> {
            Optional<Vm> vm = holdings.livingVm(sandbox).filter(_ -> sandbox.phase() != Phase.PAUSED);
            if (vm.isEmpty()) {
                return resume(tenant, sandbox, allowed, reboot || sandbox.rebootsOnResume());
            }
            Instant ends = fromNow(allowed);
            // Its pause has failed, or its token's disk was used up.
            if (sandbox.phase() == Phase.PAUSING || vm.get().info().status() == VmInfo.Status.PAUSED) {
                tenant.requireDisk();
                return abandonPause(sandbox, vm.get(), ends.isAfter(sandbox.ends()) ? ends : sandbox.ends());
            }
            return ends.isAfter(sandbox.ends()) ? run(sandbox, vm.get(), ends) : sandbox;
        });
    }

    /** Returns false if it was paused already. If the pause fails, it runs on. */
    public boolean pause(Tenant tenant, String id, boolean keepMemory) {
        return change(tenant, id, sandbox -> {
            if (sandbox.isPaused()) {
                return false;
            }
            Vm vm = vmOfRunning(sandbox);
            tenant.requireDisk();
            Sandbox pausing = beginPause(sandbox, keepMemory);
            try (Undo undo = new Undo()) {
                undo.add(() -> abandonPause(pausing, vm, sandbox.ends()));
                capture(tenant, pausing, vm);
                undo.keep();
            }
            finishPause(pausing);
            return true;
        });
    }

    /** It also clears away one whose VM has exited. */
    public void kill(Tenant tenant, String id) {
        try (NameLocks.Hold _ = locks.take(List.of(id))) {
            Sandbox sandbox = store.find(id)
                    .filter(found -> found.tenant().equals(tenant.id()))
                    .orElseThrow(() -> notFound(id));
            boolean existed = exists(sandbox);
            Uninterruptible.run(() -> discard(sandbox));
            if (!existed) {
                throw notFound(id);
            }
        }
    }

    @Override
    public List<Summary> list() {
        return store.all().stream()
                .filter(sandbox -> sandbox.phase() == Phase.STARTING || exists(sandbox))
                .map(sandbox -> {
                    Settings.Receipt receipt = sandbox.settings().receipt();
                    return new Summary(
                            sandbox.id(), sandbox.tenant(), sandbox.vm(), receipt == null ? null : receipt.key());
                })
                .toList();
    }

    @Override
    public void handOver(String id, Consumer<Packed> carrier) {
        try (NameLocks.Hold _ = locks.take(List.of(id))) {
            store.find(id).ifPresent(this::settleHeld);
            Sandbox sandbox = find(id).orElseThrow(() -> notFound(id));
            carrier.accept(new Packed(
                    SandboxStore.FORMAT.toText(sandbox),
                    sandbox.isPaused()
                            ? holdings.snapshot(sandbox)
                                    .orElseThrow(() -> notFound(id))
                                    .name()
                            : null));
            Uninterruptible.run(() -> discard(sandbox));
        }
    }

    @Override
    public void takeOver(String record, Runnable arrival) {
        Sandbox sandbox = SandboxStore.FORMAT.fromText(record, "of another node");
        try (NameLocks.Hold _ = locks.take(List.of(sandbox.id()));
                Undo undo = new Undo()) {
            store.put(sandbox.withPhase(Phase.STARTING));
            undo.add(() -> discard(sandbox));
            arrival.run();
            put(sandbox);
            undo.keep();
        }
    }

    @Override
    public void discard(String id) {
        try (NameLocks.Hold _ = locks.take(List.of(id))) {
            store.find(id).ifPresent(this::discard);
        }
    }

    /** Does what is due, and what an earlier daemon or a failure left undone. */
    private void settle(String id) {
        try (NameLocks.Hold _ = locks.take(List.of(id))) {
            store.find(id).ifPresent(this::settleHeld);
        }
    }

    private void settleHeld(Sandbox sandbox) {
        Optional<Tenant> tenant = holdings.tenant(sandbox);
        Optional<Vm> vm = holdings.livingVm(sandbox);
        boolean hasTime = sandbox.ends().isAfter(Instant.now());
        if (!exists(sandbox)) {
            discard(sandbox);
        } else if (sandbox.phase() == Phase.PAUSED) {
            holdings.removeVm(sandbox);
        } else if (sandbox.phase() == Phase.RUNNING && hasTime) {
            vm.ifPresent(running -> setTerm(running, sandbox));
            holdings.removeSnapshot(sandbox);
        } else if (sandbox.phase() == Phase.PAUSING
                && holdings.snapshot(sandbox).isPresent()) {
            finishPause(sandbox);
        } else if (tenant.isEmpty() || vm.isEmpty() || !sandbox.expires().isAfter(Instant.now())) {
            discard(sandbox);
        } else {
            // If this fails, the VM stands still with all that it had, until a later try or a request.
            Sandbox pausing = sandbox.phase() == Phase.PAUSING
                    ? sandbox
                    : beginPause(sandbox, sandbox.settings().onTimeout() == Settings.OnTimeout.PAUSE);
            capture(tenant.get(), pausing, vm.get());
            finishPause(pausing);
        }
    }

    private boolean exists(Sandbox sandbox) {
        return sandbox.expires().isAfter(Instant.now())
                && switch (sandbox.phase()) {
                    case STARTING, ENDING -> false;
                    case RUNNING -> holdings.livingVm(sandbox).isPresent() || hasMovedOn(sandbox);
                    case PAUSING ->
                        holdings.livingVm(sandbox).isPresent()
                                || holdings.snapshot(sandbox).isPresent();
                    case PAUSED -> holdings.snapshot(sandbox).isPresent() || hasMovedOn(sandbox);
                };
    }

    /** A reader holds no lock, so the sandbox may have been paused or resumed while it looked. */
    private boolean hasMovedOn(Sandbox seen) {
        return store.find(seen.id())
                .filter(now -> !now.equals(seen) && exists(now))
                .isPresent();
    }

    private <T> T change(Tenant tenant, String id, Function<Sandbox, T> work) {
        get(tenant, id);
        try (NameLocks.Hold _ = locks.take(List.of(id))) {
            return work.apply(get(tenant, id));
        }
    }

    private Sandbox run(Sandbox sandbox, Vm vm, Instant ends) {
        Sandbox running = sandbox.withPhase(Phase.RUNNING).withEnds(ends);
        setTerm(vm, running);
        return put(running);
    }

    private Sandbox beginPause(Sandbox sandbox, boolean keepMemory) {
        // One from an earlier pause must not be taken for this one's.
        holdings.removeSnapshot(sandbox);
        Sandbox pausing = sandbox.withPhase(Phase.PAUSING).withEnds(fromNow(Duration.ZERO));
        holdings.vm(sandbox).ifPresent(vm -> setTerm(vm, pausing));
        return put(pausing.withRebootsOnResume(!keepMemory));
    }

    /** The VM is stopped first, or what it did after the snapshot would be done again on resuming. */
    private static void capture(Tenant tenant, Sandbox pausing, Vm vm) {
        if (vm.info().status() == VmInfo.Status.RUNNING) {
            vm.pause();
        }
        tenant.snapshot(vm, pausing.pauseTag());
    }

    private void finishPause(Sandbox pausing) {
        Uninterruptible.run(() -> holdings.removeVm(put(pausing.withPhase(Phase.PAUSED))));
    }

    private Sandbox abandonPause(Sandbox pausing, Vm vm, Instant ends) {
        holdings.removeSnapshot(pausing);
        if (vm.info().status() == VmInfo.Status.PAUSED) {
            vm.unpause();
        }
        return run(pausing, vm, ends);
    }

    private Sandbox resume(Tenant tenant, Sandbox paused, Duration timeout, boolean reboot) {
        if (!paused.isPaused()) {
            throw notFound(paused.id());
        }
        finishPause(paused);
        Sandbox running;
        try (Undo undo = new Undo()) {
            undo.add(() -> holdings.removeVm(paused));
            Vm vm = tenant.clone(paused.pauseTag(), Templates.cloneSpec(tenant, paused.vm(), 1))
                    .getFirst();
            if (reboot) {
                vm.stop(Duration.ZERO);
                vm.start(Progress.SILENT);
            }
            running = run(paused, vm, fromNow(timeout));
            undo.keep();
        }
        Uninterruptible.run(() -> holdings.removeSnapshot(paused));
        return running;
    }

    private void discard(Sandbox sandbox) {
        try {
            put(sandbox.withPhase(Phase.ENDING));
        } finally {
            // Even on a full disk, to which this gives room.
            holdings.removeVm(sandbox);
            holdings.removeSnapshot(sandbox);
            store.remove(sandbox);
        }
    }

    private Sandbox put(Sandbox sandbox) {
        store.put(sandbox);
        reaper.wake();
        return sandbox;
    }

    private Vm vmOfRunning(Sandbox sandbox) {
        if (sandbox.isPaused()) {
            throw RametException.conflict("the sandbox " + sandbox.id() + " is paused; connect to it first");
        }
        return holdings.livingVm(sandbox).orElseThrow(() -> notFound(sandbox.id()));
    }

    /** The VM then expires even without this bundle, but never before it could be paused. */
    private static void setTerm(Vm vm, Sandbox sandbox) {
        vm.setTerm(new Term(sandbox.expires(), 0, 0));
    }

    /** Refuses more than the tenant may give, and cuts it short where the token expires. */
    private static Duration allowed(Tenant tenant, @Nullable Duration timeout) {
        if (timeout == null) {
            return allowed(
                    tenant,
                    tenant.limits()
                            .map(TokenSpec::timeToLive)
                            .filter(longest -> longest.compareTo(DEFAULT_TIMEOUT) < 0)
                            .orElse(DEFAULT_TIMEOUT));
        }
        return timeout.isZero()
                ? timeout
                : Duration.between(
                        Instant.now(), requireNonNull(tenant.termOf(timeout).expires()));
    }

    private static Instant fromNow(Duration time) {
        return Instant.now().plus(time).truncatedTo(ChronoUnit.MILLIS);
    }

    private Optional<Sandbox> madeFor(Tenant tenant, Settings.Receipt receipt) {
        Optional<Sandbox> made = matching(sandbox -> sandbox.tenant().equals(tenant.id())
                        && sandbox.settings().receipt() != null
                        && sandbox.settings().receipt().key().equals(receipt.key()))
                .findFirst();
        if (made.isPresent() && !receipt.equals(made.get().settings().receipt())) {
            throw RametException.conflict("the idempotency key was used for another request");
        }
        return made;
    }

    private static RametException notFound(String id) {
        return RametException.notFound("there is no sandbox " + id);
    }
}
