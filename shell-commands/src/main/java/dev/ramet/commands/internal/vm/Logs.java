package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.commands.internal.verb.HereProject;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Values;
import dev.ramet.commands.internal.verb.Verb;
import dev.ramet.support.LogQuery;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
        description = "Print a workload's output; in a project's folder, that of its services.",
        footer = {"  ramet logs -f db", "  ramet logs --tail 20 --timestamps db"})
public final class Logs implements Verb {
    @Option(
            names = {"-f", "--follow"},
            description = "Keep printing until the VM exits.")
    private boolean follow;

    @Option(
            names = {"-n", "--tail"},
            paramLabel = "N",
            description = "Only the last N lines.")
    private int tail = -1;

    @Option(
            names = "--since",
            paramLabel = "TIME",
            description = "Only from then on: 10m ago, or 2026-01-31T12:00:00Z.")
    private @Nullable String since;

    @Option(names = "--until", paramLabel = "TIME", description = "Only up to then, written likewise.")
    private @Nullable String until;

    @Option(
            names = {"-t", "--timestamps"},
            description = "Begin each line with its time.")
    private boolean timestamps;

    @Option(names = "--console", description = "Print the guest kernel's console instead.")
    private boolean console;

    @Mixin
    private VmOptions target = new VmOptions();

    @Parameters(
            paramLabel = "VM|SERVICE",
            description = "Names or ids; several are told apart by a prefix (default: the project's).")
    private List<String> names = new ArrayList<>();

    @Override
    public @Nullable String call(Invocation invocation) {
        List<Vm> vms = choose(invocation);
        if (console && follow) {
            throw RametException.invalid("the console cannot be followed; drop -f");
        }
        if (console && (tail >= 0 || since != null || until != null || timestamps)) {
            throw RametException.invalid("the console has no times, and is printed whole; give --console alone");
        }
        if (console) {
            return vms.stream().map(Vm::console).collect(Collectors.joining());
        }
        Instant now = Instant.now();
        LogQuery query = new LogQuery(
                follow,
                tail,
                since == null ? Instant.MIN : Values.time(since, now),
                until == null ? Instant.MAX : Values.time(until, now),
                timestamps);
        if (vms.size() != 1) {
            GroupLogs.print(vms, query, invocation.client());
            return null;
        }
        try (OutputReader log = query.open(vms.getFirst(), _ -> true)) {
            // One who follows may never see the end, where this becomes an error.
            if (follow && since == null && log.droppedBytes() > 0) {
                invocation.client().notify("ramet: the log no longer has the beginning of the output\n");
            }
            Relay.copy(log, invocation.client());
            log.requireWhole();
        }
        return null;
    }

    /** A VM's name comes before a service's. */
    private List<Vm> choose(Invocation invocation) {
        Vms vms = invocation.services().vms();
        try {
            return target.all(vms, names).stream().map(vms::get).toList();
        } catch (RametException unknown) {
            GroupInfo group =
                    HereProject.of(invocation).filter(_ -> !target.isSet()).orElseThrow(() -> unknown);
            return GroupLogs.choose(group, names).stream()
                    .map(vm -> vms.get(vm.id()))
                    .toList();
        }
    }
}
