package dev.ramet.kubernetes.internal.directory;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.support.Digests;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.fabric8.kubernetes.api.model.coordination.v1.LeaseBuilder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Has an {@link Entry} for each holding. A change is empty, and has done nothing, if another has come first. */
public record Directory(Leases leases) {
    private static final Pattern READABLE = Pattern.compile("[0-9a-f]{24}");

    /** By its own key, and by no alias. */
    public Optional<Entry> read(String key) {
        return leases.get(kindIn(key), nameIn(key)).map(Entry::of);
    }

    public List<Entry> on(String node) {
        return leases.matching(Entry.NODE_LABEL + "=" + node).stream()
                .map(Entry::of)
                .toList();
    }

    /** Returns the entry that there is then: the new one, or an earlier one that is not lost. */
    public Entry add(Holding holding, String node) {
        Lease draft = leases.draft(kindIn(holding.key()), nameIn(holding.key()))
                .editMetadata()
                .addToAnnotations(Entry.NOTE, Entry.FORMAT.toText(holding))
                .endMetadata()
                .build();
        while (true) {
            Optional<Entry> entry =
                    leases.create(placed(draft, node, "held")).map(Entry::of).or(() -> read(holding.key()));
            if (entry.isPresent() && !entry.get().isLost()) {
                return entry.get();
            }
            entry.ifPresent(this::remove);
        }
    }

    /** Given its own node, it only makes the entry's earlier versions worthless. */
    public Optional<Entry> move(Entry entry, String node) {
        return leases.update(placed(entry.lease(), node, "held")).map(Entry::of);
    }

    public Optional<Entry> markLost(Entry entry) {
        return leases.update(placed(entry.lease(), entry.node(), Entry.LOST)).map(Entry::of);
    }

    /** A later version goes too, unless it has moved or been lost since. */
    public void remove(Entry entry) {
        if (!leases.delete(entry.lease())) {
            read(entry.holding().key())
                    .filter(now -> now.node().equals(entry.node()) && now.isLost() == entry.isLost())
                    .ifPresent(this::remove);
        }
    }

    private static Lease placed(Lease lease, String node, String state) {
        return new LeaseBuilder(lease)
                .editMetadata()
                .addToLabels(Entry.NODE_LABEL, node)
                .addToLabels(Entry.STATE_LABEL, state)
                .endMetadata()
                .withNewSpec()
                .withHolderIdentity(node)
                .withAcquireTime(Instant.now().atZone(ZoneOffset.UTC))
                .endSpec()
                .build();
    }

    private static String kindIn(String key) {
        return key.substring(0, key.indexOf('/'));
    }

    /** A sandbox's id stands as it is. Anything else may have characters that no object's name can. */
    private static String nameIn(String key) {
        String rest = key.substring(key.indexOf('/') + 1);
        return READABLE.matcher(rest).matches()
                ? rest
                : Digests.hex(Digests.of(rest.getBytes(UTF_8))).substring(0, 32);
    }
}
