package dev.ramet.core.internal.confinement;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.support.Cancellation;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * What this host allows, found by having the keeper try it.
 *
 * @param vmmId whom VMMs become, if Ramet is root and can leave that
 * @param shortfalls why each missing part is missing
 */
record Allowance(OptionalInt vmmId, Optional<Cgroups> cgroups, Map<Part, Availability.Unavailable> shortfalls) {
    boolean jailed() {
        return !shortfalls.containsKey(Part.FILES);
    }

    static Allowance find(Home home, ConfinementSettings settings) {
        Map<Part, Availability.Unavailable> shortfalls = new EnumMap<>(Part.class);
        OptionalInt vmmId = OptionalInt.empty();
        if (OwnProcess.isHostRoot()) {
            Optional<String> refusal = rehearse(home, "jail", "device", "/dev/null", "user", "" + settings.vmm_id());
            refusal.ifPresent(reason -> shortfalls.put(
                    Part.USER,
                    new Availability.Unavailable(
                            "VMMs run as root, without capabilities (" + reason + ")",
                            "run Ramet as an ordinary user")));
            vmmId = refusal.isEmpty() ? OptionalInt.of(settings.vmm_id()) : vmmId;
        }
        if (vmmId.isEmpty()) {
            rehearse(home, "jail", "device", "/dev/null")
                    .ifPresent(reason -> shortfalls.put(
                            Part.FILES,
                            new Availability.Unavailable(
                                    "VMMs can see this user's files (" + reason + ")",
                                    "allow Ramet to create user and mount namespaces: ramet doctor --fix")));
        }
        Optional<Cgroups> cgroups = Optional.empty();
        try {
            Cgroups found = Cgroups.find(settings);
            rehearseIn(found, home);
            cgroups = Optional.of(found);
            found.requireControllers(settings);
        } catch (RametException e) {
            Cancellation.rethrowIfCancelled(e);
            shortfalls.put(
                    Part.LIMITS,
                    new Availability.Unavailable(
                            "VMs " + (cgroups.isEmpty() ? "have no" : "lack some") + " cgroup limits (" + e.getMessage()
                                    + ")",
                            "start the daemon in a delegated cgroup v2, as with: systemd-run --user --scope ramet daemon start"));
        }
        return new Allowance(vmmId, cgroups, shortfalls);
    }

    private static void rehearseIn(Cgroups cgroups, Home home) {
        Path folder = folder(home);
        try (Undo cleanUp = new Undo()) {
            cleanUp.add(() -> Cgroups.release(folder));
            rehearse(home, "cgroup", cgroups.create(folder).toString()).ifPresent(reason -> {
                throw RametException.unavailable(reason);
            });
        } catch (IOException e) {
            throw RametException.cannot("make a cgroup", e);
        }
    }

    /** A seccomp profile or a device cgroup may forbid what every setting allows. */
    static Availability tryTap(Home home) {
        return rehearse(home, "tap", "guest", "02:00:00:00:00:01", "10.0.2.2", "24", "1500")
                .<Availability>map(
                        reason -> new Availability.Unavailable(
                                "VMs get no tap (" + reason + ")",
                                "allow user namespaces and /dev/net/tun: ramet doctor --fix; in a container, with --security-opt seccomp=unconfined --device /dev/net/tun"))
                .orElseGet(Availability.Available::new);
    }

    Availability tryDiskServer(Home home) {
        Optional<String> refusal = vmmId.isPresent()
                ? rehearse(home, "jail", "layered", "0", "user", "" + vmmId.getAsInt())
                : rehearse(home, "jail", "layered", "0");
        return refusal.<Availability>map(
                        reason -> new Availability.Unavailable(
                                "a layered disk cannot be shown to this hypervisor (" + reason + ")",
                                "allow user namespaces and /dev/fuse (in a container, with --device /dev/fuse), and run \"ramet doctor\""))
                .orElseGet(Availability.Available::new);
    }

    /** Returns what went wrong. */
    private static Optional<String> rehearse(Home home, String... plan) {
        HostTool keeper = new HostTool(home.libexec().resolve("ramet-keeper").toString(), "ramet");
        ProcessBuilder command = keeper.command(plan).directory(folder(home).toFile());
        command.command().add("rehearse");
        try {
            keeper.run(command, Timeouts.seconds(60));
            return Optional.empty();
        } catch (RametException e) {
            // Only the keeper's own word counts as a refusal: a timeout must not switch confinement off.
            String[] parts = String.valueOf(e.getMessage()).split("ramet-keeper: ", 2);
            if (parts.length < 2) {
                throw e;
            }
            return Optional.of("cannot " + parts[1]);
        }
    }

    private static Path folder(Home home) {
        try {
            return Files.createDirectories(home.state().resolve("confinement"));
        } catch (IOException e) {
            throw RametException.cannot("try the confinement", e);
        }
    }
}
