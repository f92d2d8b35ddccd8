package dev.ramet.hypervisor.gvisor.internal;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.hypervisor.Drive;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.support.Folders;
import dev.ramet.support.Json;
import dev.ramet.support.Resources;
import dev.ramet.vmm.Programs;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How the sentry and its gofer are started. The sentry opens nothing itself, so each file and socket is an inherited descriptor. */
final class SentryCommand {
    static final String CONTROL_SOCKET = "control.sock";
    static final String LINK_SOCKET = "link.sock";
    static final String SANDBOX_ID = "ramet";
    /** Where the agent finds the gofer's exports. The sentry caches the files of the first, and asks the host about those of the second. */
    static final String EXCLUSIVE_MOUNT = "/host/exclusive";

    static final String SHARED_MOUNT = "/host/shared";

    private static final String SPEC_FILE = "sandbox.json";

    /** No file system is smaller, so such a drive is one that the image does not need. */
    private static final int BLOCK_BYTES = 4096;

    /** The keeper hands over the control socket, then the files, and then these sockets, which lead to the gofer. */
    private enum ToGofer {
        AGENT,
        EXCLUSIVE,
        SHARED,
        CHANGES;

        int after(List<String> files) {
            return Vmm.FIRST_SOCKET_DESCRIPTOR
                    + 1
                    + files.size()
                    + List.of(values()).indexOf(this);
        }
    }

    private static final List<String> FLAGS = List.of(
            "--platform=systrap",
            "--network=sandbox",
            "--directfs=false",
            "--in-sandbox-cgroup=v2",
            "--signal-unkillable-policy=linux",
            // The agent decides what the container may do, and its router what its packets may.
            "--allow-suid",
            "--net-raw",
            "--allow-packet-socket-write",
            "--app-huge-pages=false");

    /** What every amd64 processor has, and XSAVE, with which the sentry saves registers whatever the guest is shown. */
    private static final String COMMON_CPU_FEATURES =
            "clflush,cmov,cx8,fpu,fxsr,lm,mmx,nx,sse,sse2,syscall,tsc,xsave,osxsave,";

    private SentryCommand() {}

    /** The squashfs files of its image, bottom first. */
    static List<String> tiersOf(MachineSpec spec) {
        Stream<String> upper = spec.drives().stream()
                .map(Drive::disk)
                .filter(drive -> drive.bytes() >= BLOCK_BYTES)
                .map(drive -> drive.top().file());
        return Stream.concat(Stream.of(spec.image()), upper).toList();
    }

    static String imageFile(int tier) {
        return nameOf(tier) + ".erofs";
    }

    /** The agent looks for each tier under this name. */
    private static String nameOf(int tier) {
        return tier == 0 ? "image" : "image-" + tier;
    }

    private static void writeSpec(Path folder, int tiers, CpuModel model) throws IOException {
        JsonNode spec = Json.MAPPER.readTree(Resources.read(SentryCommand.class, SPEC_FILE));
        for (int tier = 0; tier < tiers; tier++) {
            spec.withArrayProperty("mounts")
                    .insertObject(tier)
                    .put("destination", "/" + nameOf(tier))
                    .put("type", "erofs")
                    .put("source", "/" + nameOf(tier))
                    .putArray("options")
                    .add("ro");
        }
        if (model != CpuModel.HOST) {
            spec.withObjectProperty("annotations")
                    .put("dev.gvisor.internal.cpufeatures", COMMON_CPU_FEATURES + String.join(",", model.flags()));
        }
        Folders.replace(folder.resolve(SPEC_FILE), Json.MAPPER.writeValueAsBytes(spec), false);
    }

    static Vmm of(MachineSpec spec, Path sentry, Path gofer) throws IOException {
        int tiers = tiersOf(spec).size();
        writeSpec(spec.folder(), tiers, spec.cpuModel());
        List<String> files = Stream.concat(
                        Stream.of(SPEC_FILE, Sandbox.ROOT_FILE),
                        IntStream.range(0, tiers).mapToObj(SentryCommand::imageFile))
                .toList();
        int specFile = Vmm.FIRST_SOCKET_DESCRIPTOR + 1;
        IntStream mounts = IntStream.concat(
                IntStream.range(specFile + 1, specFile + files.size()),
                IntStream.of(ToGofer.EXCLUSIVE.after(files), ToGofer.SHARED.after(files)));
        List<String> arguments = new ArrayList<>(FLAGS);
        arguments.addAll(List.of(
                "boot",
                "--bundle=/",
                "--product-name=Ramet",
                "--cpu-num=" + spec.cpus(),
                "--total-memory=" + spec.memoryBytes(),
                "--total-host-memory=" + spec.memoryBytes(),
                "--controller-fd=" + Vmm.FIRST_SOCKET_DESCRIPTOR,
                "--spec-fd=" + specFile,
                "--stdio-fds=" + ToGofer.AGENT.after(files) + ",1," + ToGofer.CHANGES.after(files),
                "--io-fds=" + mounts.mapToObj(String::valueOf).collect(Collectors.joining(",")),
                "--gofer-mount-confs=erofs:memory," + "erofs:none,".repeat(tiers) + "lisafs:none,lisafs:none",
                SANDBOX_ID));
        return new Vmm(
                Programs.of(sentry, arguments, Map.of()),
                List.of(),
                Vmm.TapAccess.DESCRIPTOR,
                List.of(CONTROL_SOCKET),
                files.stream().map(Path::of).toList(),
                new Vmm.Companion(
                        Programs.of(gofer, List.of("serve"), Map.of()), ToGofer.values().length, LINK_SOCKET));
    }
}
