package dev.ramet.http.internal.tenant;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.snapshot.CloneSpec;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.api.vm.Term;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Undo;
import dev.ramet.support.service.FirstMade;
import dev.ramet.support.service.Fleet;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import dev.ramet.support.service.TokenInfo;
import dev.ramet.support.service.TokenSpec;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The bearer of a limited token. Its VMs have its id in a label, and its snapshots at the end of their names. */
final class LimitedTenant implements Tenant {
    private static final int MAX_SNAPSHOTS = 1000;

    private final TokenStore.Token token;
    private final TokenSpec limits;
    private final TokenStore store;
    private final Owner home;
    private final Volumes volumes;
    private final Supplier<Fleet> fleet;
    private final Grants grants;
    private final Reservations reservations;
    private final String ending;
    /** Measuring walks folders, so requests go by the latest measure. */
    private volatile long diskBytes;

    LimitedTenant(TokenStore.Token token, TokenStore store, Owner home, Volumes volumes, Supplier<Fleet> fleet) {
        this.fleet = fleet;
        this.token = token;
        this.store = store;
        this.home = home;
        this.volumes = volumes;
        limits = token.spec();
        grants = new Grants(limits);
        reservations = new Reservations(
                limits,
                () -> vms().stream().map(Vm::info),
                reserve -> fleet.get().claim(token.id(), reserve));
        ending = "-" + token.id();
    }

    @Override
    public String id() {
        return token.id();
    }

    @Override
    public Optional<TokenSpec> limits() {
        return Optional.of(limits);
    }

    @Override
    public boolean isValid() {
        return store.withId(id()).isPresent();
    }

    @Override
    public List<Vm> vms() {
        return home.vms().stream().filter(vm -> owns(vm.spec().labels())).toList();
    }

    /** By no prefix of an id, whose ambiguity would tell of others' VMs. */
    @Override
    public Vm vm(String nameOrId) {
        return vms().stream()
                .filter(vm -> vm.info().name().equals(nameOrId)
                        || FirstMade.of(vm.info()).id().equals(nameOrId))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("there is no VM \"" + nameOrId + "\""));
    }

    @Override
    public boolean owns(Map<String, String> labels) {
        return id().equals(labels.get(Labels.TENANT));
    }

    @Override
    public Term termOf(@Nullable Duration timeToLive) {
        if (timeToLive != null && timeToLive.compareTo(limits.timeToLive()) > 0) {
            throw RametException.forbidden(
                    "this token may give a VM at most " + limits.timeToLive().toSeconds() + " s to live");
        }
        Term term = home.termOf(requireNonNullElse(timeToLive, limits.timeToLive()));
        return limits.expires() != null && limits.expires().isBefore(term.expires())
                ? new Term(limits.expires(), 0, 0)
                : term;
    }

    @Override
    public Vm run(VmSpec asked, Term term, Caller caller) {
        if (!limits.templates().contains(asked.image())) {
            throw RametException.forbidden("\"%s\" is not among this token's templates: %s"
                    .formatted(asked.image(), String.join(", ", limits.templates())));
        }
        int memoryMib =
                asked.machine().memoryMib() != 0 ? asked.machine().memoryMib() : limits.memoryMib() / limits.vms();
        grants.requireNoSecrets(asked.network().secrets());
        VmSpec spec = grants.admit(asked).withMachine(asked.machine().withMemoryMib(memoryMib));
        return making(
                        1,
                        memoryMib,
                        spec.labels(),
                        labels -> List.of(home.run(
                                spec.withLabels(labels),
                                term.or(termOf(null)),
                                caller,
                                vm -> grants.requireEngine(vm.accelerator()))))
                .getFirst();
    }

    @Override
    public List<Vm> clone(String name, CloneSpec asked) {
        SnapshotInfo snapshot = requireSnapshot(name);
        VmSpec each = admit(snapshot, asked.egress());
        return cloning(
                each.machine().memoryMib(),
                asked.withEgress(each.network().egress()),
                spec -> home.allSnapshots().clone(snapshot.name(), spec));
    }

    @Override
    public List<Vm> fork(Vm source, CloneSpec asked) {
        VmSpec each = source.spec();
        Egress egress =
                grants.admit(requireNonNullElse(asked.egress(), each.network().egress()));
        return cloning(
                each.machine().memoryMib(),
                asked.withEgress(egress).inheriting(source.term()),
                forks -> home.allSnapshots().fork(source, forks));
    }

    @Override
    public Vm reset(Vm vm, @Nullable String name) {
        if (name == null) {
            return keptIfAllowed(home.reset(vm, null));
        }
        SnapshotInfo snapshot = requireSnapshot(name);
        admit(snapshot, vm.spec().network().egress());
        return reservations.during(
                0,
                Math.max(0, snapshot.memoryMib() - vm.info().memoryMib()),
                _ -> keptIfAllowed(home.reset(vm, snapshot.name())));
    }

    @Override
    public void setEgress(Vm vm, Egress egress) {
        grants.requireEgress(egress);
        vm.setEgress(egress);
    }

    @Override
    public void requireDisk() {
        if (withOtherHomes(diskBytes, false) > limits.diskBytes() && isOverDisk()) {
            throw overDisk();
        }
    }

    @Override
    public List<SnapshotInfo> snapshots() {
        return home.snapshots().stream()
                .filter(one -> one.name().endsWith(ending))
                .toList();
    }

    @Override
    public Optional<SnapshotInfo> findSnapshot(String name) {
        return home.findSnapshot(ownName(name))
                .or(() -> limits.templates().contains(name) ? home.findSnapshot(name) : Optional.empty());
    }

    @Override
    public SnapshotInfo snapshot(Vm source, @Nullable String tag) {
        requireDisk();
        if (snapshots().size() >= MAX_SNAPSHOTS) {
            throw RametException.exhausted("a token may have " + MAX_SNAPSHOTS + " snapshots; remove some");
        }
        SnapshotInfo taken =
                home.snapshot(source, ownName(tag != null ? tag : "snapshot-" + TokenStore.randomHex(Integer.BYTES)));
        try (Undo undo = new Undo()) {
            undo.add(() -> home.removeSnapshot(taken.name(), true));
            if (isOverDisk()) {
                throw overDisk();
            }
            fleet.get().announce(id());
            undo.keep();
        }
        return taken;
    }

    @Override
    public void removeSnapshot(String name, boolean force) {
        SnapshotInfo snapshot = requireSnapshot(name);
        if (!snapshot.name().endsWith(ending)) {
            throw RametException.forbidden("the template " + name + " is the owner's");
        }
        home.removeSnapshot(snapshot.name(), force);
    }

    TokenInfo info() {
        List<Vm> own = vms();
        return new TokenInfo(
                id(),
                token.created(),
                limits,
                new TokenInfo.Used(
                                own.size(),
                                own.stream()
                                        .mapToInt(vm -> vm.info().memoryMib())
                                        .sum(),
                                measureDisk())
                        .plus(fleet.get().usedElsewhere(id(), true)));
    }

    TokenInfo.Used usedHere(boolean measure) {
        return reservations.used().plus(new TokenInfo.Used(0, 0, measure ? measureDisk() : diskBytes));
    }

    /** The other homes are asked only before a refusal, since they may have made room. */
    boolean isOverDisk() {
        long here = measureDisk();
        return withOtherHomes(here, false) > limits.diskBytes() && withOtherHomes(here, true) > limits.diskBytes();
    }

    private long withOtherHomes(long bytes, boolean afresh) {
        return bytes + fleet.get().usedElsewhere(id(), afresh).diskBytes();
    }

    private long measureDisk() {
        long bytes = vms().stream().mapToLong(this::bytesOf).sum()
                + snapshots().stream().mapToLong(SnapshotInfo::diskBytes).sum();
        diskBytes = bytes;
        return bytes;
    }

    private long bytesOf(Vm vm) {
        try {
            return vm.heldBytes()
                    + vm.spec().mounts().stream()
                            .filter(mount -> mount.anonymous() && !mount.makesVolume())
                            .mapToLong(mount -> volumes.get(mount.source()).diskBytes())
                            .sum();
        } catch (RametException removed) {
            return vm.heldBytes();
        }
    }

    private RametException overDisk() {
        return RametException.exhausted(
                "this token may take %d MiB of disk, and this makes it %d; remove some of its VMs or snapshots"
                        .formatted(limits.diskBytes() >> 20, withOtherHomes(diskBytes, false) >> 20));
    }

    /** What its clones would be. */
    private VmSpec admit(SnapshotInfo snapshot, @Nullable Egress asked) {
        grants.requireEngine(snapshot.accelerator());
        VmSpec spec = home.allSnapshots().spec(snapshot.name());
        return grants.admit(
                asked == null ? spec : spec.withNetwork(spec.network().withEgress(asked)));
    }

    private List<Vm> cloning(int memoryMibOfEach, CloneSpec asked, Function<CloneSpec, List<Vm>> make) {
        grants.requirePorts(asked.ports());
        grants.requireNoSecrets(asked.secrets());
        return making(
                asked.count(),
                memoryMibOfEach,
                asked.labels(),
                labels -> make.apply(asked.withLabels(labels).inheriting(termOf(null))));
    }

    private List<Vm> making(
            int count,
            long memoryMibOfEach,
            Map<String, String> askedLabels,
            Function<Map<String, String>, List<Vm>> make) {
        requireDisk();
        return reservations.during(count, count * memoryMibOfEach, reservation -> {
            Map<String, String> labels = Labels.of(id(), askedLabels);
            labels.put(Labels.RESERVATION, reservation);
            List<Vm> made = make.apply(labels);
            try (Undo undo = new Undo()) {
                made.forEach(vm -> undo.add(() -> vm.forceRemove(Duration.ZERO, true)));
                made.forEach(this::requireEngineOf);
                fleet.get().announce(id());
                undo.keep();
            }
            return made;
        });
    }

    /** A clone of a disk-only snapshot has its engine chosen as it boots, so that cannot be checked beforehand. */
    private void requireEngineOf(Vm vm) {
        grants.requireEngine(vm.info().accelerator());
    }

    private Vm keptIfAllowed(Vm vm) {
        try (Undo undo = new Undo()) {
            undo.add(() -> vm.forceRemove(Duration.ZERO, true));
            requireEngineOf(vm);
            undo.keep();
            return vm;
        }
    }

    private String ownName(String name) {
        return Tenants.ownName(id(), name);
    }
}
