package dev.ramet.core.internal.confinement;

import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Grant;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.support.Executables;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.OptionalInt;

/** The files that one VMM can see. */
record Jail(MachineSpec spec, OptionalInt vmmId) {
    private static final List<String> LIBRARIES =
            List.of("/lib", "/lib64", "/usr/lib", "/usr/lib64", "/usr/local/lib", "/etc/ld.so.cache");

    /** Returns the keeper's words for them, having opened them to the VMM's user. */
    List<String> plan(Vmm vmm, List<String> alsoReadable) throws IOException {
        List<String> plan = new ArrayList<>(List.of("jail"));
        vmmId.ifPresent(id -> plan.addAll(List.of("user", "" + id)));
        List<Grant> admitted = new ArrayList<>();
        for (Grant grant : grants(vmm, alsoReadable)) {
            if (admitted.stream()
                    .noneMatch(wider -> grant.path().startsWith(wider.path()) && wider.access() == grant.access())) {
                admitted.add(grant);
                lend(grant);
                plan.addAll(List.of(
                        grant.access().name().toLowerCase(Locale.ROOT),
                        grant.path().toString()));
            }
        }
        return plan;
    }

    void makeOwnFolder() throws IOException {
        Files.createDirectory(spec.folder().resolve(Vmm.OWN_FOLDER));
        lend(new Grant(Path.of(Vmm.OWN_FOLDER), Grant.Access.WRITE));
    }

    private List<Grant> grants(Vmm vmm, List<String> alsoReadable) {
        Path program = Path.of(vmm.program().command().getFirst());
        List<Grant> grants = new ArrayList<>();
        if (!Executables.isStatic(program)) {
            LIBRARIES.stream()
                    .map(Path::of)
                    .filter(Files::exists)
                    .map(Grant::read)
                    .forEach(grants::add);
        }
        alsoReadable.stream().map(Grant::read).forEach(grants::add);
        grants.addAll(List.of(
                Grant.read(program),
                new Grant(Path.of(Vmm.OWN_FOLDER), Grant.Access.WRITE),
                device("null"),
                device("urandom")));
        if (spec.accelerator() == Accelerator.KVM) {
            grants.add(device("kvm"));
        }
        if (spec.cards().hasTaps() && vmm.tap() == Vmm.TapAccess.BY_NAME) {
            grants.add(device("net/tun"));
        }
        grants.addAll(vmm.grants());
        return grants;
    }

    private static Grant device(String name) {
        return new Grant(Path.of("/dev", name), Grant.Access.DEVICE);
    }

    /** Through the group, so that the VMM never owns a file and cannot change who may write it. */
    private void lend(Grant grant) throws IOException {
        if (vmmId.isEmpty() || grant.access() == Grant.Access.DEVICE) {
            return;
        }
        Path file = spec.folder().resolve(grant.path());
        int needed = 4 | (grant.access() == Grant.Access.WRITE ? 2 : 0) | (Files.isDirectory(file) ? 1 : 0);
        if (!file.startsWith(spec.folder())) {
            if (!Ownership.of(file).admits(vmmId.getAsInt(), needed)) {
                throw RametException.unavailable(
                        "VMMs do not run as root, and so cannot use " + file + "\nFix: chmod a+rX " + file);
            }
        } else if (leadsOutside(file)) {
            Loans.take(spec.folder(), file.toRealPath(), vmmId.getAsInt(), needed);
        } else {
            // Never taken back: other VMs may hold the same file by a hard link.
            Ownership.of(file).open(file, vmmId.getAsInt(), needed);
        }
    }

    private boolean leadsOutside(Path file) throws IOException {
        return Files.isSymbolicLink(file)
                && !file.toRealPath().startsWith(spec.folder().toRealPath());
    }
}
