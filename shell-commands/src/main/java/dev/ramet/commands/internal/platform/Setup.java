package dev.ramet.commands.internal.platform;

import dev.ramet.api.host.Finding;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.Invocation;
import dev.ramet.commands.internal.Listing;
import dev.ramet.commands.internal.Verb;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
        description = "Prepare the guest and prove a hypervisor, as the first run would.",
        footer = {"  ramet setup", "  ramet setup --hypervisor firecracker"})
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

    @Override
    public Listing<Finding> call(Invocation invocation) {
        return Listing.lines(
                invocation.services().host().setUp(profile, hypervisor, invocation.caller()), Doctor::describe);
    }
}
