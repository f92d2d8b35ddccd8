package dev.ramet.hypervisor.gvisor.internal;

import static java.util.Objects.requireNonNull;

import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.support.Folders;
import dev.ramet.vmm.Programs;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** How the sentry and its gofer are started. The sentry opens nothing itself, so each file and socket is an inherited descriptor. */
final class SentryCommand {
    static final String IMAGE_FILE = "image.erofs";
    static final String CONTROL_SOCKET = "control.sock";
    static final String LINK_SOCKET = "link.sock";
    static final String SANDBOX_ID = "ramet";
    /** Where the agent finds the gofer's exports. The sentry caches the files of the first, and asks the host about those of the second. */
    static final String EXCLUSIVE_MOUNT = "/host/exclusive";

    static final String SHARED_MOUNT = "/host/shared";

    private static final String SPEC_FILE = "sandbox.json";

    /** In the order in which the keeper hands them over. */
    private enum Inherited {
        CONTROL,
        SPEC,
        ROOT,
        IMAGE,
        AGENT,
        EXCLUSIVE,
        SHARED,
        CHANGES;

        int descriptor() {
            return Vmm.FIRST_SOCKET_DESCRIPTOR + List.of(values()).indexOf(this);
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

    private SentryCommand() {}

    static Vmm of(MachineSpec spec, Path sentry, Path gofer) throws IOException {
        try (InputStream fixed = requireNonNull(SentryCommand.class.getResourceAsStream(SPEC_FILE))) {
            Folders.replace(spec.folder().resolve(SPEC_FILE), fixed.readAllBytes(), false);
        }
        List<String> arguments = new ArrayList<>(FLAGS);
        arguments.addAll(List.of(
                "boot",
                "--bundle=/",
                "--product-name=Ramet",
                "--cpu-num=" + spec.cpus(),
                "--total-memory=" + spec.memoryBytes(),
                "--total-host-memory=" + spec.memoryBytes(),
                "--controller-fd=" + Inherited.CONTROL.descriptor(),
                "--spec-fd=" + Inherited.SPEC.descriptor(),
                "--stdio-fds=" + Inherited.AGENT.descriptor() + ",1," + Inherited.CHANGES.descriptor(),
                "--io-fds="
                        + Stream.of(Inherited.ROOT, Inherited.IMAGE, Inherited.EXCLUSIVE, Inherited.SHARED)
                                .map(mount -> "" + mount.descriptor())
                                .collect(Collectors.joining(",")),
                "--gofer-mount-confs=erofs:memory,erofs:none,lisafs:none,lisafs:none",
                SANDBOX_ID));
        return new Vmm(
                Programs.of(sentry, arguments, Map.of()),
                List.of(),
                Vmm.TapAccess.DESCRIPTOR,
                List.of(CONTROL_SOCKET),
                Stream.of(SPEC_FILE, Sandbox.ROOT_FILE, IMAGE_FILE)
                        .map(Path::of)
                        .toList(),
                new Vmm.Companion(Programs.of(gofer, List.of("serve"), Map.of()), 4, LINK_SOCKET));
    }
}
