package dev.ramet.storage.overlay.internal;

import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;

public final class DiskTargets {
    private static final long DISK_BYTES = 1 << 20;

    private DiskTargets() {}

    public static List<Target> all() {
        ByteBuffer layer = ByteBuffer.allocate(1040)
                .putInt(0, Qcow2.MAGIC)
                .putInt(20, Qcow2.CLUSTER_BITS)
                .putLong(24, DISK_BYTES);
        layer.putInt(36, 1)
                .putLong(40, 512)
                .putLong(512, 1024)
                .putLong(1024, 512)
                .putLong(1032, Qcow2.READS_AS_ZEROS);
        return List.of(Target.ofBytes(
                        "disk-layers",
                        input -> Qcow2Reader.forEachCluster(
                                Scratch.file(input), DISK_BYTES, (_, content) -> content.read()),
                        layer.array())
                .refusingWith(IOException.class));
    }
}
