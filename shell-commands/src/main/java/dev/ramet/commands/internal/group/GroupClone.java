package dev.ramet.commands.internal.group;

import dev.ramet.api.RametException;
import dev.ramet.api.group.CopySpec;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.LeaseOptions;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Variables;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Start sealed copies of a group from its snapshot.",
        footer = {
            "  ramet group clone seeded -n 8 --json",
            "  ramet group clone lab --name ada -e \"LEARNER_KEY=$(cat ada.pub)\" --host-ip 0.0.0.0 --ttl 2h"
        })
public final class GroupClone implements Verb {
    @Option(
            names = "--name",
            paramLabel = "GROUP",
            description = "The copy's name; several become GROUP-1, GROUP-2 and so on.")
    private @Nullable String name;

    @Option(
            names = {"-n", "--count"},
            paramLabel = "COUNT",
            description = "How many copies (default: 1).")
    private int count = 1;

    @Option(
            names = "--host-ip",
            paramLabel = "IP",
            description = "Publish their ports on this address (default: 127.0.0.1).")
    private String hostIp = PublishedPort.LOOPBACK;

    @Option(
            names = {"-e", "--env"},
            paramLabel = "K=V",
            description = "A variable for restore hooks and later commands.")
    private List<String> environment = new ArrayList<>();

    @Option(names = "--egress", paramLabel = "deny", description = "Let nothing out of them.")
    private @Nullable String egress;

    @Option(
            names = "--secret",
            paramLabel = "NAME[=VARIABLE]",
            description = "Another secret for a variable in which services have one.")
    private List<String> secrets = new ArrayList<>();

    @Option(names = "--memory-mode", paramLabel = "MODE", description = "file, lazy, eager or shared.")
    private String memoryMode = VmSpec.Backends.AUTO;

    @Mixin
    private LeaseOptions lease = new LeaseOptions();

    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(paramLabel = "TAG", description = "The group's snapshot.")
    private String tag = "";

    @Override
    public Listing<GroupInfo> call(Invocation invocation) {
        if (egress != null && !egress.equalsIgnoreCase("deny")) {
            throw RametException.invalid("--egress can only be deny; without it, copies reach what their source could");
        }

        List<SecretUse> uses = secrets.stream().map(SecretUse::parse).toList();
        CopySpec spec = new CopySpec(
                count,
                name,
                hostIp,
                Variables.of(environment, invocation),
                memoryMode,
                egress != null,
                Map.of(),
                lease.toLease(),
                uses,
                Map.of());
        return json.apply(Listing.lines(invocation.services().groups().copy(tag, spec), GroupInfo::name));
    }
}
