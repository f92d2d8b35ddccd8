package dev.ramet.kubernetes.internal.node;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.kubernetes.internal.directory.NodeLink;
import dev.ramet.kubernetes.internal.directory.NodePod;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Tenant;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Hands one holding to another node. If that fails, the holding carries on here. */
record Sender(Premises node, NodeLink link) {
    /** Begins the names of the snapshots that exist only for a move. */
    static final String TAGS = "moving.";

    private static final Duration LONGEST_TRANSFER = Timeouts.seconds(1800);

    void send(Holding holding, NodePod target) {
        node.books().announce(holding.tenant());
        try (NameLocks.Hold _ = node.transit().begin(holding)) {
            Entry entry = node.books().entryOf(holding).orElseThrow(() -> RametException.notFound("it has ended"));
            Inventory inventory = node.inventory();
            if (holding.kind() == Holding.Kind.SANDBOX) {
                inventory.sandboxes().handOver(holding.name(), packed -> {
                    if (packed.snapshot() == null) {
                        sendVm(entry, vmOfSandbox(holding), packed.record(), target);
                    } else {
                        deliver(new Parcel(holding, entry.version(), packed.snapshot(), null, packed.record()), target);
                    }
                });
            } else {
                if (holding.kind() == Holding.Kind.VM) {
                    sendVm(entry, holding.name(), null, target);
                } else {
                    deliver(new Parcel(holding, entry.version(), holding.name(), null, null), target);
                }
                inventory.discard(holding);
            }
        }
        node.books().announce(holding.tenant());
    }

    /** The memory that it needs on another node. */
    int memoryMibOf(Holding holding) {
        Tenant owner = node.inventory().tenants().owner();
        return owner.vms().stream()
                .map(Vm::info)
                .filter(vm -> holding.keys().contains(Holding.Kind.VM.key(holding.tenant(), vm.name())))
                .mapToInt(VmInfo::memoryMib)
                .sum();
    }

    private String vmOfSandbox(Holding holding) {
        return node.inventory().sandboxes().list().stream()
                .filter(sandbox -> sandbox.id().equals(holding.name()))
                .findFirst()
                .orElseThrow(() -> RametException.notFound("it has ended"))
                .vm();
    }

    /** The VM is stopped first, or what it did after the snapshot would be done again. */
    private void sendVm(Entry entry, String name, @Nullable String sandbox, NodePod target) {
        Snapshots snapshots = node.inventory().snapshots();
        Vm vm = node.inventory().tenants().owner().vm(name);
        Parcel.Machine machine = Parcel.Machine.of(vm);
        String tag = TAGS + UUID.randomUUID().toString().replace("-", "");
        try (Undo undo = new Undo();
                Undo cleanUp = new Undo()) {
            if (!machine.isPaused()) {
                vm.pause();
                undo.add(vm::unpause);
            }
            snapshots.create(vm, tag);
            cleanUp.add(() -> snapshots.remove(tag, true));
            deliver(new Parcel(entry.holding(), entry.version(), tag, machine, sandbox), target);
            undo.keep();
        }
    }

    /** Returns once the holding is no longer this node's. */
    private void deliver(Parcel parcel, NodePod target) {
        try (Undo cleanUp = new Undo()) {
            Path archive = node.newArchive(cleanUp);
            node.inventory().snapshots().exportTo(parcel.snapshot(), archive, node.caller());
            try {
                upload(parcel, archive, target);
                node.log().accept("handed " + parcel.holding() + " to " + target.name());
            } catch (RametException e) {
                if (withdrawOffer(parcel.holding())) {
                    throw e;
                }
                node.log().accept(parcel.holding() + " is no longer this node's: " + e.getMessage());
            }
            node.transit().forward(parcel.holding(), target);
            node.books().forget(parcel.holding());
        } catch (IOException e) {
            throw RametException.cannot("read the exported snapshot", e);
        }
    }

    private void upload(Parcel parcel, Path archive, NodePod target) throws IOException {
        ask(
                target,
                Parcel.PATH,
                HttpRequest.newBuilder()
                        .timeout(LONGEST_TRANSFER)
                        .POST(HttpRequest.BodyPublishers.concat(
                                HttpRequest.BodyPublishers.ofByteArray(parcel.toBytes()),
                                HttpRequest.BodyPublishers.ofFile(archive))));
    }

    /** Asks another node as its owner. */
    String ask(NodePod target, String path, HttpRequest.Builder request) {
        String secret = node.inventory().tenants().ownersSecret();
        HttpResponse<byte[]> answer = link.send(target, path, request.header("Authorization", "Bearer " + secret));
        String text = new String(answer.body(), UTF_8);
        if (answer.statusCode() >= 300) {
            throw RametException.unavailable(target.name() + " refused: " + text);
        }
        return text;
    }

    /** With no answer, only the lease tells whose the holding is. Writing it keeps a late receiver from taking it. */
    private boolean withdrawOffer(Holding holding) {
        while (true) {
            Optional<Entry> entry = node.directory().read(holding.key()).filter(found -> found.isOn(node.pod()));
            if (entry.isEmpty()) {
                return false;
            }
            Optional<Entry> kept = node.directory().move(entry.get(), node.pod());
            if (kept.isPresent()) {
                node.books().adopt(kept.get());
                return true;
            }
        }
    }
}
