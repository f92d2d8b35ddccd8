package dev.ramet.kubernetes.internal.node;

import dev.ramet.api.RametException;
import dev.ramet.kubernetes.internal.directory.Directory;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.Ledger;
import dev.ramet.support.NameLocks;
import dev.ramet.support.service.Fleet;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import dev.ramet.support.service.TokenInfo;
import dev.ramet.support.service.TokenSpec;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Keeps the directory and the tokens' ledgers true to what this node has. One thread at a time works for a token. */
final class Bookkeeper implements Fleet {
    private static final int MAX_CLAIMS = 40;
    private static final int LONGEST_BACKOFF_MILLIS = 500;

    /** A share's disk is written again once it has changed by this part of the quota. */
    private static final int DISK_STEPS = 32;

    private final String pod;
    private final int memoryMib;
    private final Directory directory;
    private final Inventory inventory;
    private final Tenants tenants;
    private final Transit transit;
    private final NameLocks locks = new NameLocks();
    private final Map<String, Entry> entries = new ConcurrentHashMap<>();

    /** By tenant, as they were last read or written. */
    private final Map<String, Ledger> ledgers = new ConcurrentHashMap<>();

    /** The tenants for which a write has failed or been cancelled, and so may or may not have been made. */
    private final Set<String> inDoubt = ConcurrentHashMap.newKeySet();

    private int arrivingMib;

    Bookkeeper(String pod, int memoryMib, Directory directory, Inventory inventory, Transit transit) {
        this.pod = pod;
        this.memoryMib = memoryMib;
        this.directory = directory;
        this.inventory = inventory;
        this.transit = transit;
        tenants = inventory.tenants();
    }

    /** After a restart of the container or the daemon, what the directory has here may be gone, and what is here may have moved. */
    void recover(Consumer<String> log) {
        Map<String, Holding> here = byKey(inventory.all().stream());
        for (Entry entry : directory.on(pod)) {
            if (here.containsKey(entry.holding().key()) && !entry.isLost()) {
                entries.put(entry.holding().key(), entry);
            } else if (isOwn(entry)) {
                directory.markLost(entry).ifPresent(_ -> log.accept(entry.holding() + " was lost in a restart"));
            }
        }
        here.values().stream()
                .filter(holding -> !entries.containsKey(holding.key()))
                .filter(holding -> directory.read(holding.key()).isPresent())
                .forEach(inventory::discard);
        Ledger.withShareOf(directory.leases(), pod).forEach(this::remember);
        syncAll();
    }

    @Override
    public void claim(String tenant, Consumer<TokenInfo.Used> reserve) {
        try (NameLocks.Hold _ = locks.take(List.of(tenant))) {
            for (int attempt = 1; attempt <= MAX_CLAIMS; attempt++) {
                Ledger ledger = remember(Ledger.read(directory.leases(), tenant));
                reserve.accept(ledger.besides(pod));
                requireRoom(0);
                if (writing(tenant, () -> ledger.claim(directory.leases(), pod, tenants.usedHere(tenant, false)))
                        .map(this::remember)
                        .isPresent()) {
                    return;
                }
                Thread.sleep(ThreadLocalRandom.current().nextInt(Math.min(LONGEST_BACKOFF_MILLIS, 20 * attempt)));
            }
            throw RametException.unavailable("too many nodes are making VMs for this token at once; try again");
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
    }

    @Override
    public void announce(String tenant) {
        try (NameLocks.Hold _ = locks.take(List.of(tenant))) {
            if (inDoubt.contains(tenant)) {
                readAgain(tenant);
            }
            Map<String, Holding> here =
                    byKey(inventory.all().stream().filter(one -> one.tenant().equals(tenant)));
            boolean hasChanged = false;
            for (Entry entry : List.copyOf(entries.values())) {
                Holding holding = entry.holding();
                if (holding.tenant().equals(tenant) && !here.containsKey(holding.key()) && !transit.has(holding)) {
                    directory.remove(entry);
                    entries.remove(holding.key());
                    hasChanged = true;
                }
            }
            for (Holding holding : here.values()) {
                if (!entries.containsKey(holding.key()) && !transit.has(holding)) {
                    Entry entry = writing(tenant, () -> directory.add(holding, pod));
                    if (!entry.isOn(pod)) {
                        throw RametException.conflict("another node has " + holding);
                    }
                    entries.put(holding.key(), entry);
                }
            }
            TokenInfo.Used share = shareOf(tenant, !here.isEmpty(), hasChanged);
            if (isStale(tenant, share)) {
                remember(writing(tenant, () -> ledgerOf(tenant).report(directory.leases(), pod, share)));
            }
        }
    }

    @Override
    public TokenInfo.Used usedElsewhere(String tenant, boolean afresh) {
        if (!afresh) {
            return ledgerOf(tenant).besides(pod);
        }
        try (NameLocks.Hold _ = locks.take(List.of(tenant))) {
            return remember(Ledger.read(directory.leases(), tenant)).besides(pod);
        }
    }

    /** Asks nothing of the API server unless something has changed, as by expiring. One token's failure holds up no other. */
    void syncAll() {
        Map<String, Set<String>> here = keysByTenant(inventory.all().stream());
        Map<String, Set<String>> listed = keysByTenant(entries.values().stream().map(Entry::holding));
        List<RametException> failures = new ArrayList<>();
        Stream.of(here.keySet(), listed.keySet(), ledgers.keySet(), inDoubt)
                .flatMap(Set::stream)
                .distinct()
                .filter(tenant -> inDoubt.contains(tenant)
                        || !Objects.equals(here.get(tenant), listed.get(tenant))
                        || isStale(tenant, shareOf(tenant, here.containsKey(tenant), false)))
                .forEach(tenant -> {
                    try {
                        announce(tenant);
                    } catch (RametException e) {
                        failures.add(e);
                    }
                });
        if (!failures.isEmpty()) {
            throw failures.getFirst();
        }
    }

    Optional<Entry> entryOf(Holding holding) {
        return Optional.ofNullable(entries.get(holding.key()));
    }

    /** For a holding that is in transit, and so is left alone otherwise. */
    void adopt(Entry entry) {
        entries.put(entry.holding().key(), entry);
    }

    void forget(Holding holding) {
        entries.remove(holding.key());
    }

    synchronized int freeMib() {
        return memoryMib
                - arrivingMib
                - ledgers.keySet().stream()
                        .mapToInt(tenant -> tenants.usedHere(tenant, false).memoryMib())
                        .sum();
    }

    /** Keeps room for a VM that comes from another node. Its token's quota is not asked, since it has that VM already. */
    synchronized NameLocks.Hold reserve(String tenant, int neededMib) {
        requireRoom(neededMib);
        ledgers.putIfAbsent(tenant, Ledger.empty(tenant));
        arrivingMib += neededMib;
        return () -> release(neededMib);
    }

    private <T> T writing(String tenant, Supplier<T> write) {
        try {
            return write.get();
        } catch (RametException e) {
            inDoubt.add(tenant);
            throw e;
        }
    }

    private void readAgain(String tenant) {
        remember(Ledger.read(directory.leases(), tenant));
        directory.on(pod).stream()
                .filter(entry ->
                        entry.holding().tenant().equals(tenant) && isOwn(entry) && !transit.has(entry.holding()))
                .forEach(this::adopt);
        inDoubt.remove(tenant);
    }

    /** The entries of requests are the gateways'. */
    private static boolean isOwn(Entry entry) {
        return !entry.isLost() && entry.holding().kind() != Holding.Kind.REQUEST;
    }

    private synchronized void release(int reservedMib) {
        arrivingMib -= reservedMib;
    }

    private void requireRoom(int neededMib) {
        if (freeMib() < neededMib) {
            throw RametException.exhausted(
                    "the node %s is full: its VMs may have %d MiB of memory together".formatted(pod, memoryMib));
        }
    }

    /** Null if the token has nothing here. */
    private TokenInfo.@Nullable Used shareOf(String tenant, boolean hasHoldings, boolean measure) {
        TokenInfo.Used used = tenants.usedHere(tenant, measure);
        return hasHoldings || used.vms() > 0 ? used : null;
    }

    private boolean isStale(String tenant, TokenInfo.@Nullable Used share) {
        TokenInfo.Used written = ledgerOf(tenant).shares().get(pod);
        if (share == null || written == null) {
            return share != null || written != null;
        }
        long quota = tenants.withId(tenant)
                .flatMap(Tenant::limits)
                .map(TokenSpec::diskBytes)
                .orElse(0L);
        return share.vms() != written.vms()
                || share.memoryMib() != written.memoryMib()
                || Math.abs(share.diskBytes() - written.diskBytes()) > quota / DISK_STEPS;
    }

    private Ledger ledgerOf(String tenant) {
        return ledgers.getOrDefault(tenant, Ledger.empty(tenant));
    }

    private Ledger remember(Ledger ledger) {
        ledgers.put(ledger.tenant(), ledger);
        return ledger;
    }

    private static Map<String, Holding> byKey(Stream<Holding> holdings) {
        return holdings.collect(Collectors.toMap(Holding::key, holding -> holding));
    }

    private static Map<String, Set<String>> keysByTenant(Stream<Holding> holdings) {
        return holdings.collect(
                Collectors.groupingBy(Holding::tenant, Collectors.mapping(Holding::key, Collectors.toSet())));
    }
}
