package dev.ramet.kubernetes.internal.node;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.kubernetes.internal.directory.Directory;
import dev.ramet.kubernetes.internal.directory.Entry;
import dev.ramet.kubernetes.internal.directory.Holding;
import dev.ramet.support.NameLocks;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;

/** Takes a holding over from a node that is ending. It runs here only once its lease is this node's, and so never on both. */
record Receiver(Premises node) {
    void receive(InputStream body) throws IOException {
        Parcel parcel = Parcel.read(body);
        Holding holding = parcel.holding();
        long bytes;
        try (Undo cleanUp = new Undo()) {
            Path archive = node.newArchive(cleanUp);
            bytes = Files.copy(body, archive);
            try (NameLocks.Hold _ = node.books().reserve(holding.tenant(), parcel.memoryMib());
                    NameLocks.Hold _ = node.transit().begin(holding)) {
                if (parcel.sandbox() == null) {
                    unpack(parcel, archive);
                } else {
                    node.inventory().sandboxes().takeOver(parcel.sandbox(), () -> unpack(parcel, archive));
                }
            }
        }
        node.log().accept("took over " + holding + " in " + bytes + " bytes");
        node.inventory().tenants().usedHere(holding.tenant(), true);
        node.books().announce(holding.tenant());
    }

    private void unpack(Parcel parcel, Path archive) {
        Snapshots snapshots = node.inventory().snapshots();
        try (Undo undo = new Undo()) {
            snapshots.importFrom(archive, parcel.snapshot(), node.caller());
            undo.add(() -> snapshots.remove(parcel.snapshot(), true));
            snapshots.requireRestorable(parcel.snapshot(), VmSpec.Backends.AUTO);
            Entry entry = takeLease(parcel, undo);
            Parcel.Machine machine = parcel.vm();
            if (machine != null) {
                Vm vm = snapshots
                        .clone(parcel.snapshot(), machine.toCloneSpec())
                        .getFirst();
                undo.add(() -> vm.forceRemove(Duration.ZERO, true));
                if (machine.isPaused()) {
                    vm.pause();
                }
                snapshots.remove(parcel.snapshot(), true);
            }
            node.books().adopt(entry);
            undo.keep();
        }
    }

    private Entry takeLease(Parcel parcel, Undo undo) {
        Directory directory = node.directory();
        String key = parcel.holding().key();
        RametException overtaken = RametException.conflict(parcel.holding() + " is no longer on offer");
        Entry offered = directory
                .read(key)
                .filter(entry -> entry.version().equals(parcel.version()))
                .orElseThrow(() -> overtaken);
        // It is read again, since a write whose answer was lost may have been made.
        undo.add(() -> directory
                .read(key)
                .filter(entry -> entry.isOn(node.pod()))
                .ifPresent(entry -> directory.move(entry, offered.node())));
        return directory.move(offered, node.pod()).orElseThrow(() -> overtaken);
    }
}
