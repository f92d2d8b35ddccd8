package dev.ramet.gpu.vfio.internal;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.device.Scrubber;
import dev.ramet.api.hypervisor.MemoryOptions;
import dev.ramet.api.hypervisor.PciDevice;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.Limits;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Tuning;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.support.Patience;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The VM that scrubs. Like any other, it runs the driver's own scrub before its workload. */
record ScrubJob(VmSpec spec, Duration limit, Scrubber scrubber) {
    static ScrubJob of(VfioSettings settings, DriverProfile profile, Scrubber scrubber) {
        List<String> command = Stream.of(settings.scrub_command())
                .filter(word -> !word.isEmpty())
                .toList();
        boolean hasImage = !settings.scrub_image().isBlank();
        if (!hasImage && command.isEmpty() && !profile.canScrub()) {
            throw new RametException(
                    "nothing would scrub the GPUs: %s has no hooks/scrub, and [device.vfio] no scrub_image"
                            .formatted(profile.folder()));
        }
        String auto = VmSpec.Backends.AUTO;
        VmSpec spec = new VmSpec(
                hasImage ? settings.scrub_image() : "builtin/busybox",
                null,
                null,
                Map.of(),
                null,
                ProcessSpec.of(hasImage || !command.isEmpty() ? command : List.of("true")),
                null,
                new VmSpec.Resources(
                        1,
                        settings.scrub_memory_mib(),
                        Limits.NONE,
                        MemoryOptions.PLAIN,
                        new GpuSpec(List.of(), true, false)),
                new VmSpec.Backends(auto, auto, "none", auto),
                NetworkSpec.PLAIN,
                List.of(),
                false,
                VmSpec.Caching.BOOT,
                List.of(),
                List.of(),
                Tuning.NONE,
                VmSpec.Stopping.DEFAULTS);
        return new ScrubJob(spec, Patience.seconds(settings.scrub_timeout()), scrubber);
    }

    void run(List<PciDevice> devices, Progress progress) {
        scrubber.run(spec, devices, limit, progress);
    }
}
