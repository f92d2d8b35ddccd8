package dev.ramet.core.internal.host;

import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.image.ImageSource;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.storage.Storage;
import dev.ramet.api.vm.VmSpec;
import java.util.List;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Modified;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferencePolicy;
import org.osgi.service.metatype.annotations.Designate;

/** The plug-ins that are registered just now, and the settings that choose among them. */
@Component(service = Backends.class, configurationPid = "ramet.vm")
@Designate(ocd = VmSettings.class)
public final class Backends {
    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<Hypervisor> hypervisors = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<NetworkMode> networks = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<Storage> storages = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<MemorySource> memories = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<GuestProfile> profiles = List.of();

    @Reference(policy = ReferencePolicy.DYNAMIC)
    private volatile List<ImageSource> imageSources = List.of();

    private volatile VmSettings settings;

    @Activate
    public Backends(VmSettings settings) {
        this.settings = settings;
    }

    @Modified
    void configure(VmSettings changed) {
        settings = changed;
    }

    public VmSettings settings() {
        return settings;
    }

    // Declarative Services sorts each list by rising rank.

    public Choice<Hypervisor> hypervisors() {
        return new Choice<>("hypervisor", hypervisors.reversed(), settings.hypervisor());
    }

    public Choice<NetworkMode> networks() {
        return new Choice<>("network", networks.reversed(), settings.network());
    }

    public Choice<Storage> storages() {
        return new Choice<>("storage", storages.reversed(), settings.storage());
    }

    public Choice<MemorySource> memories() {
        return new Choice<>("memory", memories.reversed(), settings.memory_mode());
    }

    public Choice<GuestProfile> profiles() {
        return new Choice<>("profile", profiles.reversed(), settings.profile());
    }

    List<Choice<?>> all() {
        return List.of(
                hypervisors(),
                networks(),
                storages(),
                memories(),
                profiles(),
                new Choice<>("image", imageSources.reversed(), VmSpec.Backends.AUTO));
    }
}
