package dev.ramet.storage.btrfs.internal;

import static dev.ramet.storage.btrfs.internal.LoopStore.quoted;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.linux.MemoryFile;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Cancellation;
import dev.ramet.support.Digests;
import dev.ramet.support.HostTool;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

/** A btrfs file system inside LUKS2, in the sparse file {@code FOLDER.luks}. */
record LuksStore(Path folder) {
    private static final HostTool CRYPTSETUP = new HostTool("cryptsetup", "cryptsetup-bin");
    private static final int MAX_KEY_BYTES = 8 << 20;
    private static final long HEADER_BYTES = 16 << 20;
    private static final long SUPERBLOCK_AT = HEADER_BYTES + (64 << 10);

    static Path imageOf(Path folder) {
        return Path.of(folder + ".luks");
    }

    /** A file that is already there is unlocked and mounted again, and never overwritten. */
    Finding make(long bytes, Path keyFile) {
        LoopStore plain = new LoopStore(folder);
        Path image = imageOf(folder);
        if (Files.exists(plain.image())) {
            throw RametException.conflict(plain.image()
                    + " is a store that is not encrypted; make one in another folder, and move snapshots by export");
        }
        try (Undo onFailure = new Undo()) {
            if (plain.isMounted(image)) {
                return plain.ready("already mounted");
            }
            plain.requireEmpty();
            CRYPTSETUP.availability().require();
            LoopStore.MKFS.availability().require();
            try (MemoryFile key = new MemoryFile(read(keyFile))) {
                if (!Files.exists(image)) {
                    format(image, bytes, key.path());
                    onFailure.add(() -> Files.delete(image));
                }
                if (!Files.exists(folder)) {
                    Files.createDirectory(folder);
                    onFailure.add(() -> Files.delete(folder));
                }
                Finding result =
                        ProcFiles.isRoot() ? mount(image, key.path(), plain) : leaveToRoot(image, keyFile, plain);
                onFailure.keep();
                return result;
            }
        } catch (IOException e) {
            throw RametException.cannot("make the store", e);
        }
    }

    /** Every byte counts, a last newline too, so that cryptsetup by itself opens the store with the same file. */
    private static byte[] read(Path keyFile) throws IOException {
        try (InputStream in = Files.newInputStream(keyFile)) {
            byte[] key = in.readNBytes(MAX_KEY_BYTES + 1);
            if (key.length == 0 || key.length > MAX_KEY_BYTES) {
                throw RametException.invalid(keyFile + " must hold a key, of at most 8 MiB");
            }
            return key;
        }
    }

    private static void format(Path image, long bytes, Path key) throws IOException {
        // Its sectors are whole pages.
        LoopStore.makeImage(
                image,
                bytes - bytes % SparseFiles.PAGE_BYTES,
                draft -> cryptsetup(
                        "luksFormat",
                        "--batch-mode",
                        "--type=luks2",
                        "--offset=" + HEADER_BYTES / 512,
                        "--key-file=" + key,
                        draft.toString()));
    }

    private Finding mount(Path image, Path key, LoopStore plain) throws IOException {
        String name = mappingOf(image);
        try (Undo afterwards = new Undo()) {
            try {
                cryptsetup("open", "--allow-discards", "--key-file=" + key, image.toString(), name);
            } catch (RametException e) {
                Cancellation.rethrowIfCancelled(e);
                throw new RametException(
                        String.valueOf(e.getMessage()).contains("device-mapper")
                                ? "an encrypted store needs the kernel's dm-crypt; " + e.getMessage()
                                : "cannot unlock " + image + ": " + e.getMessage(),
                        e);
            }
            // The kernel then drops the key as soon as the store is not mounted.
            afterwards.add(() -> cryptsetup("close", "--deferred", name));
            Path device = Path.of("/dev/mapper", name);
            if (isBlank(image)) {
                LoopStore.makeFileSystem(device);
            }
            plain.mount(device, "noatime,discard");
            return plain.ready("encrypted, and mounted until it is unmounted or the host restarts");
        }
    }

    private Finding leaveToRoot(Path image, Path keyFile, LoopStore plain) throws IOException {
        String name = mappingOf(image);
        boolean isPipe = keyFile.startsWith("/proc") || !Files.isRegularFile(keyFile);
        String open = "sudo cryptsetup open --allow-discards --key-file %s %s %s"
                .formatted(isPipe ? "-" : quoted(keyFile), quoted(image), name);
        String format = isBlank(image) ? " && sudo mkfs.btrfs --quiet --metadata single /dev/mapper/" + name : "";
        String mount = " && sudo mount -o noatime,discard /dev/mapper/%1$s %2$s && sudo install -d -m 700 -o $USER %2$s"
                .formatted(name, quoted(folder));
        return new Finding(
                "store",
                Finding.Verdict.LIMITED,
                "made, but only root can unlock and mount it" + (isPipe ? "; pipe the key into this line" : ""),
                open + format + mount + " && sudo cryptsetup close --deferred " + name + "; then " + plain.usage());
    }

    /** One name for each file, so that it cannot be opened, and mounted, twice. */
    private static String mappingOf(Path image) throws IOException {
        return "ramet-"
                + Digests.hex(Digests.of(image.toRealPath().toString().getBytes(UTF_8)))
                        .substring(0, 16);
    }

    /** Whatever was written there is ciphertext. So a file system that is only damaged is never taken for none. */
    private static boolean isBlank(Path image) throws IOException {
        try (InputStream in = Files.newInputStream(image)) {
            in.skipNBytes(SUPERBLOCK_AT);
            return Arrays.equals(in.readNBytes(SparseFiles.PAGE_BYTES), new byte[SparseFiles.PAGE_BYTES]);
        }
    }

    private static void cryptsetup(String... arguments) {
        CRYPTSETUP.run(Timeouts.seconds(120), arguments);
    }
}
