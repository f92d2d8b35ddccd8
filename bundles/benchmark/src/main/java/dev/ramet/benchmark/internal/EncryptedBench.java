package dev.ramet.benchmark.internal;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.HostTool;
import dev.ramet.support.ProcFiles;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Encrypted exports against plain ones. The large ones are of a disk alone, so that no scrubbing of memory hides the cipher's cost. */
record EncryptedBench(Rig rig, String idle, int runs) {
    static final String SUBJECT = "encrypted export";

    private static final HostTool AGE_KEYGEN = new HostTool("age-keygen", "age");
    private static final HostTool SSH_KEYGEN = new HostTool("ssh-keygen", "openssh-client");
    private static final int SMALL_MIB = 64;
    private static final int LARGE_MIB = 512;
    private static final int MAX_RUNS = 7;
    private static final Duration SAMPLING = Duration.ofMillis(20);

    List<Report> measure() {
        try (Undo cleanUp = new Undo()) {
            Path folder = Folders.temporary(rig.services.home().state(), rig.name("exports"), cleanUp);
            String identity = folder.resolve("identity").toString();
            String signer = folder.resolve("signer").toString();
            rig.run(AGE_KEYGEN, "-o", identity);
            rig.run(SSH_KEYGEN, "-q", "-t", "ed25519", "-N", "", "-f", signer);
            String encrypt = "--encrypt-to=" + rig.run(AGE_KEYGEN, "-y", identity);
            String small = snapshotWith(SMALL_MIB, cleanUp);
            String large = snapshotWith(LARGE_MIB, cleanUp);
            Path file = folder.resolve("export");

            rig.say("Exporting");
            export(large, file, new Samples());
            Samples plain = new Samples();
            Samples encrypted = new Samples();
            Samples idlePlain = new Samples();
            Samples idleEncrypted = new Samples();
            Samples signed = new Samples();
            for (int round = 0; round < Math.min(runs, MAX_RUNS); round++) {
                export(idle, file, idlePlain);
                export(idle, file, idleEncrypted, encrypt);
                export(large, file, plain);
                export(large, file, encrypted, encrypt);
                export(large, file, signed, encrypt, "--sign-key=" + signer);
            }
            double forSmall = peakMebibytes(small, file, encrypt);
            double forLarge = peakMebibytes(large, file, encrypt);
            return List.of(
                    Report.timed(SUBJECT + " of an idle guest", idleEncrypted, "plain", idlePlain)
                            .atMost(1.2),
                    Report.timed(SUBJECT + " of " + LARGE_MIB + " MiB", encrypted, "plain", plain)
                            .atMost(1.2),
                    Report.timed("the same, also signed", signed, "plain", plain),
                    Report.ratio(
                                    "its peak memory, daemon and age",
                                    forLarge,
                                    "MiB",
                                    "of " + SMALL_MIB + " MiB",
                                    forSmall)
                            .atMost(1.2));
        } catch (IOException e) {
            throw RametException.cannot("measure exports", e);
        }
    }

    /** Random data does not compress, so all of it passes through the cipher. */
    private String snapshotWith(int mebibytes, Undo cleanUp) {
        rig.say("Writing " + mebibytes + " MiB in a guest");
        String name = rig.name("holds-" + mebibytes);
        rig.ramet("run", "-d", "--name", name, "builtin/busybox", "sleep", "86400");
        // The repeats are further apart than zstd looks back.
        rig.ramet(
                "exec",
                name,
                "sh",
                "-ec",
                "head -c 16m /dev/urandom > /part; cat $(yes /part | head -%d) > /data".formatted(mebibytes / 16 - 1));
        rig.ramet("snapshot", "create", name, "--disk-only", "--tag", name);
        cleanUp.add(() -> rig.services.snapshots().remove(name, true));
        rig.remove(name);
        return name;
    }

    private void export(String snapshot, Path file, Samples times, String... options) throws IOException {
        Files.deleteIfExists(file);
        times.time(() ->
                rig.ramet(Stream.concat(Stream.of("snapshot", "export", snapshot, file.toString()), Stream.of(options))
                        .toArray(String[]::new)));
    }

    private double peakMebibytes(String snapshot, Path file, String encrypt) throws IOException {
        AtomicLong peak = new AtomicLong();
        try (ScheduledExecutorService sampler = Executors.newSingleThreadScheduledExecutor()) {
            var _ = sampler.scheduleWithFixedDelay(
                    () -> peak.accumulateAndGet(residentBytes(), Math::max),
                    0,
                    SAMPLING.toMillis(),
                    TimeUnit.MILLISECONDS);
            export(snapshot, file, new Samples(), encrypt);
        }
        return peak.get() / (double) (1 << 20);
    }

    private static long residentBytes() {
        ProcessHandle daemon = ProcessHandle.current();
        Stream<ProcessHandle> ciphers = daemon.children()
                .filter(child -> child.info().command().orElse("").endsWith("/age"));
        return Stream.concat(Stream.of(daemon), ciphers)
                .mapToLong(process -> {
                    try {
                        return ProcFiles.residentBytes(process.pid());
                    } catch (IOException ended) {
                        return 0;
                    }
                })
                .sum();
    }
}
