package dev.ramet.core.internal.snapshot;

import static dev.ramet.fuzz.Target.hex;
import static dev.ramet.fuzz.Target.latin;

import com.fasterxml.jackson.databind.node.ObjectNode;
import com.github.luben.zstd.Zstd;
import dev.ramet.api.Progress;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Stored;
import dev.ramet.fuzz.Target;
import dev.ramet.support.Digests;
import dev.ramet.support.Json;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;

public final class SnapshotTargets {
    private SnapshotTargets() {}

    public static List<Target> all() throws IOException {
        byte[] old = latin(Target.fileOfCheckout("bundles/core/src/test/resources/manifest-format-1.json"));
        Path file = Scratch.file(old);
        Manifest.FORMAT.writeVolatile(file, Manifest.FORMAT.read(file));
        return List.of(
                Target.ofBytes(
                                "snapshot-archives",
                                SnapshotTargets::unpack,
                                hex(
                                        "0000000000000002 00000001 0001 61 0000000000002000 00000002 0000000000001000 7879 00000000"))
                        .refusingWith(IOException.class),
                Target.ofBytes(
                        "snapshot-manifests",
                        SnapshotTargets::readManifest,
                        unchecked(old),
                        unchecked(Files.readAllBytes(file))));
    }

    private static byte[] unchecked(byte[] manifest) throws IOException {
        return Json.MAPPER.writeValueAsBytes(((ObjectNode) Json.MAPPER.readTree(manifest)).without("check"));
    }

    /** The input is what an archive has under its compression and its digest. */
    private static void unpack(byte[] input) throws IOException {
        Struct archive = Struct.of(latin("RAMETSNAPSHOT\n\0\0\0\1")).bytes(Zstd.compress(input));
        Path file = Scratch.file(
                archive.bytes(Digests.sha256().digest(archive.toBytes())).toBytes());
        SnapshotArchive.read(file, Files.createDirectory(file.resolveSibling("out")), "", Progress.SILENT);
    }

    /** What is read must also serve a listing and a copy. */
    private static void readManifest(byte[] input) throws Exception {
        Manifest manifest = Manifest.FORMAT.read(Scratch.file(input));
        Stored.assertWhole(manifest);
        manifest.needs();
        Json.MAPPER.valueToTree(manifest.copyAs("copy", manifest.origin(), manifest.resolved(), 0, Map.of()));
    }
}
