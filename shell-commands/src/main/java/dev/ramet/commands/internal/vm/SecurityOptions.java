package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.SecuritySpec;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import picocli.CommandLine.Option;

/** The options for the guest's kernel. */
final class SecurityOptions {
    @Option(
            names = "--cap-add",
            paramLabel = "CAP",
            split = ",",
            description = "Give the container a capability, such as NET_ADMIN.")
    private List<String> capabilities = new ArrayList<>();

    @Option(names = "--sysctl", paramLabel = "K=V", description = "Set a parameter of the guest's kernel.")
    private Map<String, String> sysctls = new HashMap<>();

    @Option(names = "--read-only", description = "Make the container's root file system read-only.")
    private boolean readOnlyRoot;

    SecuritySpec toSpec() {
        return SecuritySpec.DEFAULTS
                .withCapabilities(capabilities)
                .withSysctls(sysctls)
                .withReadOnlyRoot(readOnlyRoot);
    }
}
