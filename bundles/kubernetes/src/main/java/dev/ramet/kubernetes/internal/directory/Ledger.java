package dev.ramet.kubernetes.internal.directory;

import dev.ramet.support.service.TokenInfo;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What one token has on each node, as one version of a lease says. Each node writes only its own share, which is a label.
 *
 * @param lease null if the token has had nothing yet
 */
public record Ledger(
        String tenant,
        Map<String, TokenInfo.Used> shares,
        @Nullable Lease lease) {
    private static final String KIND = "token";

    /** It has the format's version, and a pod's name follows it. The value is {@code VMS.MEBIBYTES.DISKBYTES}. */
    private static final String SHARE_LABELS = "v1.share.ramet.dev/";

    public static boolean isOne(Lease lease) {
        return Leases.kindOf(lease).equals(KIND);
    }

    public static Ledger of(Lease lease) {
        Map<String, TokenInfo.Used> shares = new HashMap<>();
        lease.getMetadata().getLabels().forEach((label, value) -> {
            if (label.startsWith(SHARE_LABELS)) {
                String[] numbers = value.split("\\.", 3);
                shares.put(
                        label.substring(SHARE_LABELS.length()),
                        new TokenInfo.Used(
                                Integer.parseInt(numbers[0]),
                                Integer.parseInt(numbers[1]),
                                Long.parseLong(numbers[2])));
            }
        });
        String name = lease.getMetadata().getName();
        return new Ledger(name.substring(name.lastIndexOf('-') + 1), shares, lease);
    }

    public static Ledger empty(String tenant) {
        return new Ledger(tenant, Map.of(), null);
    }

    public static Ledger read(Leases leases, String tenant) {
        return leases.get(KIND, tenant).map(Ledger::of).orElseGet(() -> empty(tenant));
    }

    public static List<Ledger> withShareOf(Leases leases, String node) {
        return leases.matching(SHARE_LABELS + node).stream().map(Ledger::of).toList();
    }

    public TokenInfo.Used besides(String node) {
        return shares.entrySet().stream()
                .filter(share -> !share.getKey().equals(node))
                .map(Map.Entry::getValue)
                .reduce(TokenInfo.Used.NOTHING, TokenInfo.Used::plus);
    }

    /** Sets a node's share, and is empty if the ledger has changed since it was read. Quotas hold across nodes by this. */
    public Optional<Ledger> claim(Leases leases, String node, TokenInfo.Used share) {
        return write(
                leases, node, share, lease == null ? null : lease.getMetadata().getResourceVersion());
    }

    /** Sets a node's share, or with null removes it, whatever the others have done meanwhile. */
    public Ledger report(Leases leases, String node, TokenInfo.@Nullable Used share) {
        Ledger seen = this;
        while (true) {
            Optional<Ledger> written = seen.write(leases, node, share, null);
            if (written.isPresent()) {
                return written.get();
            }
            seen = read(leases, tenant);
        }
    }

    public void remove(Leases leases) {
        Optional.ofNullable(lease).ifPresent(leases::delete);
    }

    private Optional<Ledger> write(
            Leases leases, String node, TokenInfo.@Nullable Used share, @Nullable String version) {
        String value = share == null ? null : share.vms() + "." + share.memoryMib() + "." + share.diskBytes();
        if (lease != null) {
            return leases.label(lease, version, SHARE_LABELS + node, value).map(Ledger::of);
        }
        return value == null
                ? Optional.of(this)
                : leases.create(leases.draft(KIND, tenant)
                                .editMetadata()
                                .addToLabels(SHARE_LABELS + node, value)
                                .endMetadata()
                                .build())
                        .map(Ledger::of);
    }
}
