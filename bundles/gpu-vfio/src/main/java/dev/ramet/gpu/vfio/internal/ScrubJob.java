package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.device.Scrubber;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Timeouts;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** The VM that scrubs. Like any other, it runs the driver's own scrub before its workload. */
record ScrubJob(VmSpec spec, Duration limit, Scrubber scrubber) {
    static ScrubJob of(VfioSettings settings, DriverProfile profile, Scrubber scrubber) {
        List<String> command = Stream.of(settings.scrub_command())
                .filter(word -> !word.isEmpty())
                .toList();
        boolean hasImage = !settings.scrub_image().isBlank();
        if (!hasImage && command.isEmpty() && !profile.canScrub()) {
            throw RametException.unavailable(
                    "nothing would scrub the GPUs: %s has no hooks/scrub, and [device.vfio] no scrub_image"
                            .formatted(profile.folder()));
        }
        VmSpec spec = VmSpec.of(
                        hasImage ? settings.scrub_image() : "builtin/busybox",
                        ProcessSpec.of(hasImage || !command.isEmpty() ? command : List.of("true")))
                .withMachine(VmSpec.Machine.DEFAULTS
                        .withCpus(1)
                        .withMemoryMib(settings.scrub_memory_mib())
                        .withGpus(new GpuSpec(List.of(), true, false))
                        .withBackends(VmSpec.Backends.DEFAULTS.withNetwork("none")));
        return new ScrubJob(spec, Timeouts.seconds(settings.scrub_timeout()), scrubber);
    }

    void run(List<PciDevice> devices, Progress progress) {
        scrubber.run(spec, devices, limit, progress);
    }
}
