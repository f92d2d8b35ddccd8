package dev.ramet.core.internal.confinement;

import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.storage.Disk;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Deadline;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The layered disks of a VM whose hypervisor takes only raw files. The keeper's disk server shows each to the VMM as one such file,
 * under the name of its bottom layer, which is the name that the VMM's snapshot remembers.
 */
public record ServedDisks(MachineSpec spec, Set<DiskFormat> formats) {
    private static final String SOCKET = "disks.sock";

    /** Has the layers' files show all that a paused VM has written. Does nothing for a VM with no disk server. */
    public static void flush(Path vmFolder) throws IOException {
        if (Files.exists(vmFolder.resolve(SOCKET))) {
            try (SocketChannel server = UnixSockets.connect(vmFolder.resolve(SOCKET));
                    Deadline _ = new Deadline(Timeouts.seconds(120), server)) {
                if (server.read(ByteBuffer.allocate(1)) < 0) {
                    throw new IOException("its disk cannot be flushed; the host's disk may be full");
                }
            }
        }
    }

    static void release(Path vmFolder) throws IOException {
        Files.deleteIfExists(vmFolder.resolve(SOCKET));
    }

    boolean isEmpty() {
        return served().findAny().isEmpty();
    }

    MachineSpec asTheVmmSeesIt() {
        return spec.withDisk(flat(spec.disk()))
                .withDrives(spec.drives().stream()
                        .map(drive -> new Drive(flat(drive.disk()), drive.readOnly()))
                        .toList());
    }

    /** The bottom layers are the snapshot's own files, which the VMM must not be granted. */
    Vmm withoutTheirGrants(Vmm vmm) {
        List<Path> names =
                served().map(disk -> Path.of(flat(disk).top().file())).toList();
        return vmm.withGrants(vmm.grants().stream()
                .filter(grant -> !names.contains(grant.path()))
                .toList());
    }

    /** In the keeper's words. */
    List<String> plan() {
        return served().flatMap(disk -> Stream.concat(
                        Stream.of("layered", "" + disk.layers().size()),
                        disk.layers().stream().map(Disk.Layer::file)))
                .toList();
    }

    private Stream<Disk> served() {
        return spec.allDrives().stream().map(Drive::disk).filter(this::isServed);
    }

    private boolean isServed(Disk disk) {
        return disk.layers().size() > 1 && !formats.contains(disk.top().format());
    }

    private Disk flat(Disk disk) {
        return isServed(disk) ? new Disk(disk.bytes(), disk.layers().subList(0, 1)) : disk;
    }
}
