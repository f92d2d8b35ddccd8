package dev.ramet.core.internal.snapshot;

import dev.ramet.api.Architecture;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Accelerator;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.HostCpu;
import org.jspecify.annotations.Nullable;

/** Refuses a snapshot that this host cannot restore, naming what differs. */
record Compatibility(Backends backends) {
    Hypervisor hypervisorFor(Manifest manifest) {
        return hypervisorFor(manifest, VmSpec.Backends.AUTO);
    }

    Hypervisor hypervisorFor(Manifest manifest, String requested) {
        String name = manifest.resolved().backends().hypervisor();
        String taken =
                "the snapshot %s was taken by %s %s".formatted(manifest.name(), name, manifest.hypervisorVersion());
        if (!requested.equals(VmSpec.Backends.AUTO) && !requested.equals(name)) {
            throw RametException.unsupported(taken + ", so " + requested + " cannot restore it; "
                    + (manifest.accelerator() == Accelerator.NATIVE
                            ? "run its VM with --hypervisor " + requested
                            : "only a --disk-only snapshot can move"));
        }
        if (isFromAnotherArchitecture(manifest)) {
            throw otherArchitecture(manifest, "only a --disk-only snapshot can be emulated");
        }
        Hypervisor hypervisor;
        try {
            hypervisor =
                    backends.hypervisors().with(manifest.resolved().machine()).choose(name);
        } catch (RametException e) {
            throw new RametException(taken + ", and no other hypervisor can restore it: " + e.getMessage(), e);
        }
        if (!hypervisor.version().equals(manifest.hypervisorVersion())) {
            throw RametException.unsupported(taken + ", but this is " + hypervisor.version() + "; take it again");
        }
        if (manifest.accelerator() != Accelerator.EMULATED) {
            manifest.cpu().require(HostCpu.get(), manifest.name());
        } else if (!backends.settings().allow_emulation()) {
            throw RametException.unsupported(
                    taken + " under emulation, and allow_emulation under [vm] in config.toml forbids that");
        }
        return hypervisor;
    }

    /** One that ran on a real processor of another architecture is emulated only if its platform is asked for. */
    static void requirePlatform(Manifest manifest, @Nullable Architecture asked) {
        Architecture own = manifest.resolved().machine().guestArchitecture();
        if (asked != null && asked != own) {
            throw RametException.invalid(
                    "the snapshot %s is for %s, not %s".formatted(manifest.name(), own.platform(), asked.platform()));
        }
        if (asked == null && !manifest.hasMemory() && isFromAnotherArchitecture(manifest)) {
            throw otherArchitecture(manifest, "--platform " + own.platform() + " emulates it");
        }
    }

    private static boolean isFromAnotherArchitecture(Manifest manifest) {
        return manifest.accelerator() != Accelerator.EMULATED
                && manifest.resolved().machine().guestArchitecture() != Architecture.HOST;
    }

    private static RametException otherArchitecture(Manifest manifest, String wayOut) {
        return RametException.unsupported("the snapshot %s was taken on %s, but this host is %s; %s"
                .formatted(
                        manifest.name(),
                        manifest.resolved().machine().guestArchitecture().platform(),
                        Architecture.HOST.platform(),
                        wayOut));
    }
}
