package dev.ramet.commands.internal.volume;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.Progress;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.fuzz.Tars;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.Folders;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

public final class CopyTargets {
    private CopyTargets() {}

    public static List<Target> all() throws IOException {
        return List.of(Target.ofBytes("copies-out", CopyTargets::unpack, Tars.ofEveryKind())
                .refusingWith(IOException.class));
    }

    private static void unpack(byte[] input) throws IOException {
        Path folder = Scratch.folder();
        try {
            new Unpacker(folder, false, "copy", Progress.SILENT)
                    .unpack(new TarReader(new ByteArrayInputStream(Tars.small(input))));
        } finally {
            assertTrue(List.of(folder.resolve("copy")).containsAll(Folders.list(folder)));
        }
    }
}
