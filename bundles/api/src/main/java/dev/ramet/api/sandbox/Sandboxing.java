package dev.ramet.api.sandbox;

import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.storage.DiskFormat;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.api.volume.VolumeDriver;
import java.util.Optional;
import org.osgi.annotation.versioning.ConsumerType;

/**
 * Marks a {@link Hypervisor} whose VMM is itself the guest's kernel, and runs the guest's programs as processes of the host. It has
 * no drives, so its disk is a {@link DiskFormat#TREE}, every volume a folder, and {@link MachineSpec#drives} only the image's upper tiers. Its guests have the host's clock, and their file
 * locks hold only within one VM. It configures their network interfaces itself, from {@link Cards#addresses}.
 */
@ConsumerType
public interface Sandboxing {
    /** Takes the place of a {@link GuestProfile}'s. Quick once it is made. */
    Guest guest();

    /** The name of the {@link VolumeDriver} that takes the place of the default one. Its shares are opened before a restore. */
    String volumeDriver();

    /** What this spec asks for that needs Linux itself, such as "a privileged container". Its command is the whole one. */
    Optional<String> lack(VmSpec spec);

    /** Once the VMM of a cold boot is started: lets the guest run. */
    void start(MachineSpec spec, long pid);
}
