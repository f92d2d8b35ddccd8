package dev.ramet.core.internal.device;

import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.Trace;
import dev.ramet.api.device.DeviceInfo;
import dev.ramet.api.device.DeviceLease;
import dev.ramet.api.device.DeviceProvider;
import dev.ramet.api.device.Scrubber;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.vm.GpuSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.host.Backends;
import dev.ramet.core.internal.host.Choice;
import dev.ramet.core.internal.model.GpuPlan;
import dev.ramet.core.internal.model.Plugged;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.RejectedExecutionException;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;

/** Core's dealings with the device providers. */
@Component(service = Leases.class)
public final class Leases {
    /** DMA pins every page, so none can be left for later, or shared. */
    public static final String MEMORY_MODE = "eager";

    private static final Logger LOG = System.getLogger(Leases.class.getName());

    private final ExecutorService scrubs = Executors.newVirtualThreadPerTaskExecutor();
    private final Backends backends;
    private final Home home;

    @Activate
    public Leases(@Reference Backends backends, @Reference Home home) {
        this.backends = backends;
        this.home = home;
    }

    /** Null for a VM that has nothing to do with GPUs. Refuses what it could never be given. */
    public @Nullable GpuPlan plan(VmSpec.Machine resources) {
        GpuSpec spec = resources.gpus();
        if (!spec.ready()) {
            return null;
        }
        if (resources.memory().balloonMib() != null) {
            throw RametException.invalid(
                    "a GPU pins all of a VM's memory, so --gpu goes with neither --balloon nor --free-page-reporting");
        }
        DeviceProvider provider =
                spec.devices().isEmpty() ? best() : backends.devices().choose(VmSpec.Backends.AUTO);
        GpuPlan plan = new GpuPlan(provider.name(), provider.slots(), spec.devices(), spec.warm(), List.of());
        check(plan);
        return plan;
    }

    public void check(GpuPlan plan) {
        if (!plan.wanted().isEmpty()) {
            backends.devices().choose(plan.provider()).check(plan.request());
        }
    }

    public Path driver(String provider, Guest guest, Progress progress) {
        if (guest.system() != null) {
            throw RametException.unsupported(
                    "a guest that runs its container under Podman cannot have GPUs; use --profile distro");
        }
        return backends.devices().named(provider).driver(guest, progress);
    }

    public DeviceLease take(GpuPlan plan, String vm, Scrubber scrubber, Progress progress) {
        DeviceLease lease = backends.devices()
                .choose(plan.provider())
                .lease(plan.request(), vm + " in " + home.state(), scrubber, progress);
        Trace.mark("lease the GPUs");
        return lease;
    }

    /** If this comes to nothing, the devices stay dirty until their next lease. */
    public void released(GpuPlan plan, Plugged plugged, Scrubber scrubber) {
        try {
            for (String address : plugged.addresses()) {
                scrubs.execute(() -> scrubReleased(plan.provider(), address, scrubber));
            }
        } catch (RejectedExecutionException e) {
            LOG.log(Level.DEBUG, "the daemon is stopping", e);
        }
    }

    /** Returns once the scrubs under way have been given up, and their VMs have ended. */
    @Deactivate
    void close() {
        scrubs.shutdownNow();
        scrubs.close();
    }

    public DeviceInfo scrub(String address, Scrubber scrubber, Progress progress) {
        return backends.devices().choose(VmSpec.Backends.AUTO).scrub(GpuSpec.address(address), scrubber, progress);
    }

    /** One that is not available can still equip a VM. */
    public DeviceProvider best() {
        Choice<DeviceProvider> providers = backends.devices();
        return providers.ranked().stream()
                .min(Comparator.comparing(provider -> provider.availability() instanceof Availability.Unavailable))
                .orElseThrow(
                        () -> RametException.unavailable("no running bundle provides GPUs; see \"ramet plugins\""));
    }

    private void scrubReleased(String provider, String address, Scrubber scrubber) {
        try {
            backends.devices().named(provider).released(address, scrubber);
        } catch (RametException e) {
            LOG.log(Level.WARNING, e.getMessage());
        }
    }
}
