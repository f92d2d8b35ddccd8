package dev.ramet.commands.internal.platform;

import dev.ramet.api.RametException;
import dev.ramet.api.host.Finding;
import dev.ramet.api.service.Devices;
import dev.ramet.api.service.Host;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.KeyPaths;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Prepare the guest and prove a hypervisor, as the first run would.",
        footer = {
            "  ramet setup",
            "  ramet setup --hypervisor firecracker",
            "  ramet setup --store ~/vault --store-key-file /media/stick/key"
        })
public final class Setup implements Verb {
    @Option(
            names = {"--profile", "--kernel-profile"},
            paramLabel = "NAME",
            description = "The guest profile.")
    private String profile = VmSpec.Backends.AUTO;

    @Option(
            names = "--hypervisor",
            paramLabel = "NAME",
            description = "The hypervisor; firecracker and cloud-hypervisor are downloaded if they are missing.")
    private String hypervisor = VmSpec.Backends.AUTO;

    @Option(names = "--gpu", description = "Build the GPU driver disk, even if no GPU is configured.")
    private boolean gpu;

    @Option(
            names = "--store",
            paramLabel = "DIR",
            description = "Instead, make a btrfs file system in DIR.btrfs and mount it there, to be a RAMET_HOME.")
    private @Nullable String store;

    @Option(
            names = "--store-size",
            paramLabel = "SIZE",
            converter = Values.Bytes.class,
            description = "Its size; the file is sparse (default: 64g).")
    private long storeBytes = 64L << 30;

    @Option(
            names = "--store-key-file",
            paramLabel = "FILE",
            description = "Encrypt it with LUKS, in DIR.luks. All of this file is the key; - is standard input.")
    private @Nullable String storeKey;

    @Override
    public Listing<Finding> call(Invocation invocation) {
        if (store != null) {
            Host host = invocation.services().host();
            Path folder = invocation.resolve(store).normalize();
            Finding made = storeKey == null
                    ? host.makeStore(folder, storeBytes)
                    : host.makeEncryptedStore(folder, storeBytes, KeyPaths.resolve(invocation, storeKey));
            return Listing.lines(List.of(made), Doctor::describe);
        }
        if (storeKey != null) {
            throw RametException.invalid("--store-key-file needs --store DIR");
        }
        List<Finding> findings =
                new ArrayList<>(invocation.services().host().setUp(profile, hypervisor, invocation.caller()));
        Devices devices = invocation.services().devices();
        if (gpu || (profile.equals(VmSpec.Backends.AUTO) && devices.isAvailable())) {
            findings.add(devices.prepareDriver(profile, invocation.progress()));
        }
        return Listing.lines(findings, Doctor::describe);
    }
}
