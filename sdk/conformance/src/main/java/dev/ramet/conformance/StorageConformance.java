package dev.ramet.conformance;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Progress;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmSpec;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.osgi.annotation.versioning.ConsumerType;

/** For a {@link Storage}. */
@ConsumerType
public abstract class StorageConformance extends PluginConformance<Storage> {
    /** Enough to pass the size at which a storage might link and not copy. */
    private static final String FILL = "cat $(yes /bin/busybox | head -24) > /big; md5sum /big > /sum";

    protected StorageConformance(String name) {
        super(Storage.class, name);
    }

    @Test
    final void keepsToTheFormatsThatItSuitsAndSharesNoWritableFile() throws IOException {
        List<Set<DiskFormat>> suited = Stream.of(Set.of(DiskFormat.RAW), Set.of(DiskFormat.values()))
                .filter(plugin()::suits)
                .toList();
        assertFalse(suited.isEmpty(), "it suits no hypervisor");
        for (Set<DiskFormat> formats : suited) {
            Path vm = Files.createTempDirectory(platform().home(), "vm");
            Path snapshot = Files.createTempDirectory(platform().home(), "snapshot");
            Path clone = Files.createTempDirectory(platform().home(), "clone");
            Disk created = plugin().create(vm, formats);
            Disk captured = plugin().capture(created, vm, snapshot, null);
            Disk branched = plugin().branch(captured, snapshot, clone, formats);
            for (Disk disk : List.of(created, captured, branched)) {
                assertEquals(created.bytes(), disk.bytes());
                assertTrue(disk.layers().stream().allMatch(layer -> formats.contains(layer.format())), disk::toString);
                assertTrue(formats.contains(DiskFormat.QCOW2) || disk.layers().size() == 1, disk::toString);
            }
            assertEquals(1, Files.getAttribute(vm.resolve(created.top().file()), "unix:nlink"));
            assertEquals(1, Files.getAttribute(clone.resolve(branched.top().file()), "unix:nlink"));
        }
    }

    @Test
    final void eachGenerationKeepsItsOwnDiskWhenItsAncestorsAreGone() {
        Vm source = guests().start(Guests.IDLE);
        Guests.run(source, FILL + "; echo source > /notes");
        String first = guests().snapshot(source);
        Guests.run(source, "echo later >> /notes; echo spoilt | dd of=/big conv=notrunc; sync");
        Vm child = guests().cloneOf(first);
        Guests.run(child, "echo child >> /notes");
        String second = guests().snapshot(child);
        Guests.run(child, "echo later >> /notes; sync");
        Vm grandchild = guests().cloneOf(second);

        for (String snapshot : List.of(first, second)) {
            guests().snapshots().verify(snapshot);
            guests().snapshots().remove(snapshot, true);
        }
        source.forceRemove(Duration.ZERO);
        child.forceRemove(Duration.ZERO);
        Guests.run(grandchild, "echo grandchild >> /notes");
        grandchild.stop(Duration.ZERO);
        grandchild.start(Progress.SILENT);
        assertEquals("source\nchild\ngrandchild\n/big: OK", Guests.run(grandchild, "cat /notes; md5sum -c /sum"));
    }

    private Guests guests() {
        return new Guests(platform(), VmSpec.Backends.DEFAULTS.withStorage(plugin().name()));
    }
}
