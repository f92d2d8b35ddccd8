package dev.ramet.http.internal.tenant;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.service.TokenInfo;
import dev.ramet.support.service.TokenSpec;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Holds one token to its number of VMs and its memory, while many are being made at once. */
final class Reservations {
    /** VMs that are being made. They bear its id as a label, so that they are not counted twice once they exist. */
    record Reservation(String id, int vms, long memoryMib) {}

    private final TokenSpec token;
    private final Supplier<Stream<VmInfo>> existing;
    private final Map<String, Reservation> open = new HashMap<>();

    private final Consumer<Consumer<TokenInfo.Used>> claim;

    /** The last is {@link dev.ramet.support.service.Fleet#claim}, for this token. */
    Reservations(TokenSpec token, Supplier<Stream<VmInfo>> existing, Consumer<Consumer<TokenInfo.Used>> claim) {
        this.claim = claim;
        this.token = token;
        this.existing = existing;
    }

    /** The work is given the reservation's id. */
    <T> T during(int vms, long memoryMib, Function<String, T> work) {
        Reservation reservation = new Reservation(TokenStore.randomHex(Long.BYTES), vms, memoryMib);
        try {
            claim.accept(elsewhere -> take(reservation, elsewhere));
            return work.apply(reservation.id());
        } finally {
            release(reservation);
        }
    }

    /** With no disk. */
    synchronized TokenInfo.Used used() {
        List<Reservation> all = Stream.concat(
                        open.values().stream(),
                        existing.get()
                                .filter(vm -> !open.containsKey(vm.labels().get(Labels.RESERVATION)))
                                .map(vm -> new Reservation(vm.id(), 1, vm.memoryMib())))
                .toList();
        return new TokenInfo.Used(
                all.stream().mapToInt(Reservation::vms).sum(),
                Math.toIntExact(all.stream().mapToLong(Reservation::memoryMib).sum()),
                0);
    }

    private synchronized void take(Reservation wanted, TokenInfo.Used elsewhere) {
        release(wanted);
        TokenInfo.Used used = used().plus(elsewhere);
        int vms = used.vms();
        long memoryMib = used.memoryMib();
        if (vms + wanted.vms() > token.vms()) {
            throw RametException.exhausted(
                    "this token may have %d VMs, and has %d; remove some".formatted(token.vms(), vms));
        }
        if (memoryMib + wanted.memoryMib() > token.memoryMib()) {
            throw RametException.exhausted(
                    "this token's VMs may have %d MiB of memory; they have %d, and this needs %d more"
                            .formatted(token.memoryMib(), memoryMib, wanted.memoryMib()));
        }
        open.put(wanted.id(), wanted);
    }

    private synchronized void release(Reservation reservation) {
        open.remove(reservation.id());
    }
}
