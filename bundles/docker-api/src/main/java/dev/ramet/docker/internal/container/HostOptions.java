package dev.ramet.docker.internal.container;

import dev.ramet.api.vm.SecuritySpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.docker.internal.http.Fields;
import java.util.List;

/** The parts of a request that are about the machine. */
final class HostOptions {
    private static final long NANOS_PER_CPU = 1_000_000_000;

    private HostOptions() {}

    static VmSpec.Machine resources(Fields host, List<String> warnings) {
        long nanos = host.number("NanoCpus");
        int cpus = Math.clamp(Math.ceilDiv(nanos, NANOS_PER_CPU), -1, Integer.MAX_VALUE);
        if (nanos % NANOS_PER_CPU != 0) {
            warnings.add("A VM has whole processors, and this one gets " + cpus);
        }
        long memory = host.number("Memory");
        // The limit counts the memory too. Docker warns in the same way on a host that has no swap accounting.
        if (host.number("MemorySwap") > memory) {
            warnings.add("A VM has no swap, so its memory is limited without swap");
        }
        return VmSpec.Machine.DEFAULTS
                .withCpus(cpus)
                .withMemoryMib(Math.clamp(Math.ceilDiv(memory, 1 << 20), -1, Integer.MAX_VALUE));
    }

    static SecuritySpec security(Fields host) {
        return SecuritySpec.DEFAULTS
                .withCapabilities(host.texts("CapAdd"))
                .withSysctls(host.textsByKey("Sysctls"))
                .withShmBytes(host.number("ShmSize"))
                .withReadOnlyRoot(host.flag("ReadonlyRootfs"));
    }

    static void checkTheUnchangeable(Fields host, List<String> warnings) {
        host.ignore("ContainerIDFile");
        host.allow("MemorySwappiness", "-1");
        host.allow("PidsLimit", "-1");
        host.allow("CgroupnsMode", "private");
        host.allow("IpcMode", "private", "shareable");
        host.allow("Isolation", "default");
        host.allow("VolumeDriver", "local");
        Fields restart = host.object("RestartPolicy");
        restart.allow("Name", "no");
        restart.refuse("Name", "Ramet never restarts a workload by itself");
        for (String namespace : List.of("PidMode", "IpcMode", "UTSMode", "UsernsMode", "CgroupnsMode")) {
            host.refuse(namespace, "a VM shares no namespace with the host or another container");
        }
        host.refuse("Devices", "a VM sees no device of the host");
        host.refuse("DeviceRequests", "GPUs are given by \"ramet run --gpu\"");
        if (host.number("CpuShares") != 0) {
            warnings.add("CPU shares have no effect on a VM");
        }
    }
}
