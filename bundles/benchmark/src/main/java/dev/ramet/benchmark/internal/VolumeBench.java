package dev.ramet.benchmark.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.support.Deadline;
import dev.ramet.support.Folders;
import dev.ramet.support.RawText;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Baselines;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.Stream;

/** A shared folder beside the bare link and beside virtio-fs, by turns. */
record VolumeBench(Rig rig, Vm vm, Baselines.VirtioFsVm bare, Path shared, int runs) {
    private static final int FILE_MIB = 16;
    private static final int FILE_BYTES = FILE_MIB << 20;
    private static final String PREPARE = """
            cd /dev/shm; dd if=/dev/urandom of=noise bs=1M count=%d 2> /dev/null; mkdir tree; cd tree
            for folder in $(seq 20); do mkdir $folder; for file in $(seq 100); do printf %%0$((file * 20))d 0 > $folder/$file; done; done
            tar cf ../tree.tar .; find . -type f > ../names; cd ..; rm -r tree""".formatted(FILE_MIB);
    private static final String STAT = "xargs stat -c %s < /dev/shm/names > /dev/null";
    /** The link raises an interrupt for each answer. */
    private static final String SECOND_PASS = """
            link=$(ls /sys/bus/virtio/drivers/virtio_console /sys/bus/virtio/drivers/vmw_vsock* 2> /dev/null | grep ^virtio)
            count() { grep -w "$link" /proc/interrupts | awk '{ for (cpu = 2; $cpu ~ /^[0-9]+$/; cpu++) sum += $cpu } END { print sum + 0 }'; }
            sleep 1; before=$(count); [ $before -gt 0 ]; %s; echo $(($(count) - before))""".formatted(STAT);

    static List<Report> measure(Rig rig, String source, int runs) {
        try (Undo cleanUp = new Undo()) {
            Path shared = Files.createTempDirectory(rig.services.home().state(), "bench")
                    .toRealPath();
            cleanUp.add(() -> Folders.delete(shared));
            cleanUp.add(rig::removeVms);
            rig.say("Booting a guest with a volume, and one with virtio-fs");
            Baselines.VirtioFsVm bare =
                    rig.services.baselines().bootWithVirtioFs(source, Files.createDirectory(shared.resolve("theirs")));
            cleanUp.add(bare);
            Path ours = Files.createDirectory(shared.resolve("ours"));
            // A spec has no way to say a colon, which the home's path may have.
            Path link = Files.createSymbolicLink(Rig.newFolder(cleanUp).resolve("folder"), ours);
            String name = rig.name("volume");
            rig.ramet(
                    "run",
                    "-d",
                    "--no-cache",
                    "--name",
                    name,
                    "--network",
                    "none",
                    "-v",
                    link + ":/shared",
                    "builtin/busybox",
                    "sleep",
                    "86400");
            return new VolumeBench(rig, rig.services.vms().get(name), bare, ours, runs).measure();
        } catch (IOException e) {
            throw RametException.cannot("measure volumes", e);
        }
    }

    private List<Report> measure() throws IOException {
        finish(ours(PREPARE));
        finish(theirs(PREPARE));
        rig.say("Timing " + runs + " reads, writes and unpackings");
        List<Report> reports = new ArrayList<>(sequential());
        reports.add(smallFiles());
        reports.add(Report.limited(
                "volume: second stat pass",
                Integer.parseInt(finish(ours("cd /shared/0; " + SECOND_PASS))),
                "round trips",
                0));
        reports.add(hostChange());
        return reports;
    }

    private List<Report> sequential() throws IOException {
        byte[] noise = new byte[FILE_BYTES];
        ThreadLocalRandom.current().nextBytes(noise);
        List<Samples> kept = Stream.generate(Samples::new).limit(4).toList();
        for (int run = -1; run < runs; run++) {
            List<Samples> samples = run < 0 ? Collections.nCopies(4, new Samples()) : kept;
            Path fresh = Files.write(shared.resolve("read" + run), noise);
            Rig.rest(Duration.ofMillis(100));
            samples.get(0).time(() -> finish(ours("dd if=/shared/" + fresh.getFileName() + " of=/dev/null bs=1M")));

            samples.get(1)
                    .time(() -> overRawLink(
                            "dd <&3 of=/dev/null bs=1M iflag=fullblock count=" + FILE_MIB,
                            ByteBuffer.wrap(noise),
                            true));
            samples.get(2).time(() -> finish(ours("dd if=/dev/shm/noise of=/shared/written bs=1M")));
            samples.get(3)
                    .time(() -> overRawLink("dd if=/dev/shm/noise bs=1M >&3", ByteBuffer.allocate(FILE_BYTES), false));
            finish(ours("rm /shared/written /shared/" + fresh.getFileName()));
        }
        return List.of(rate("read", kept.get(0), kept.get(1)), rate("write", kept.get(2), kept.get(3)));
    }

    private Report smallFiles() {
        Samples through = new Samples();
        Samples baseline = new Samples();
        for (int run = -1; run < runs; run++) {
            String job = "mkdir /shared/%1$d; cd /shared/%1$d; tar xf /dev/shm/tree.tar; %2$s".formatted(run, STAT);
            // virtiofsd holds a descriptor for each file that its guest knows, and would run out.
            finish(theirs("rm -rf /shared/" + (run - 1)));
            (run < 0 ? new Samples() : through).time(() -> finish(ours(job)));
            (run < 0 ? new Samples() : baseline).time(() -> finish(theirs(job)));
        }
        return Report.timed("volume: unpack and stat 2,000 files", through, "virtio-fs", baseline)
                .atMost(1.5);
    }

    /** The guest asks without pause for the size of a file that it has cached, and speaks once that has changed. */
    private Report hostChange() throws IOException {
        Samples samples = new Samples();
        for (int run = 0; run < runs; run++) {
            Path file = Files.createFile(shared.resolve("flag" + run));
            try (Attachment watcher =
                    ours("f=/shared/" + file.getFileName() + "; cat $f; echo; until [ -s $f ]; do :; done; cat $f")) {
                watcher.next();
                Rig.rest(Duration.ofMillis(100));
                long began = System.nanoTime();
                Files.writeString(file, "changed");
                watcher.next();
                samples.add(Duration.ofNanos(System.nanoTime() - began));
            }
        }
        return new Report(
                "volume: a host's change is seen",
                samples.median(),
                samples.p99(),
                null,
                "ms",
                "",
                null,
                "at most 100 ms",
                samples.p99() <= 100,
                "",
                "");
    }

    /** The script has the port as descriptor 3. What is sent to a port before it is open is lost. */
    private void overRawLink(String script, ByteBuffer bytes, boolean toGuest) {
        try (Attachment guest = theirs("exec 3<> $(echo /dev/vport*p2); echo >&2; " + script);
                Deadline _ = new Deadline(Timeouts.seconds(120), bare.rawLink())) {
            guest.next();
            while (bytes.hasRemaining()) {
                if ((toGuest ? bare.rawLink().write(bytes) : bare.rawLink().read(bytes)) < 0) {
                    throw new IOException("it was closed");
                }
            }
            finish(guest);
        } catch (IOException e) {
            throw RametException.cannot("use the bare link", e);
        }
    }

    private static Report rate(String direction, Samples ours, Samples raw) {
        double through = FILE_MIB * 1000 / ours.median();
        double bare = FILE_MIB * 1000 / raw.median();
        return Report.ratio("volume: sequential " + direction, through, "MiB/s", "the bare link", bare)
                .atLeast(0.7);
    }

    private Attachment ours(String script) {
        return vm.exec(shell(script), Vm.Place.CONTAINER);
    }

    private Attachment theirs(String script) {
        return bare.exec(shell(script));
    }

    private static ProcessSpec shell(String script) {
        return new ProcessSpec(List.of("sh", "-ec", script), List.of("PATH=/bin"), "/", "", null, false, true);
    }

    private static String finish(Attachment command) {
        try (command) {
            StringBuilder said = new StringBuilder();
            for (Optional<Output> output = command.next(); output.isPresent(); output = command.next()) {
                said.append(UTF_8.decode(output.get().bytes()));
            }
            if (command.exitStatus() != 0) {
                throw new RametException("a guest's command failed: "
                        + RawText.tame(said.toString()).strip());
            }
            return said.toString().strip();
        }
    }
}
