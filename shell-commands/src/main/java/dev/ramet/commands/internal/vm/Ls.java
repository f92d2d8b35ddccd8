package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Listing.Column;
import dev.ramet.commands.internal.verb.Rendering;
import dev.ramet.commands.internal.verb.Verb;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

@Command(description = "List VMs.", footer = "  ramet ls -a --json")
public final class Ls implements Verb {
    private static final int MAX_COMMAND_LENGTH = 24;
    private static final List<Column<VmInfo>> COLUMNS = List.of(
            new Column<>("ID", VmInfo::shortId),
            new Column<>("NAME", VmInfo::name),
            new Column<>("IMAGE", VmInfo::image),
            new Column<>("COMMAND", Ls::command),
            new Column<>("CREATED", vm -> Rendering.age(vm.created())),
            new Column<>("STATUS", Ls::status),
            new Column<>(
                    "PORTS",
                    vm -> vm.ports().stream()
                            .map(port -> port.hostSide() + "->" + Port.guest(port))
                            .collect(Collectors.joining(", "))));

    @Option(
            names = {"-a", "--all"},
            description = "Also those that are not running.")
    private boolean all;

    @Option(
            names = {"-q", "--quiet"},
            description = "Print only ids.")
    private boolean quiet;

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<VmInfo> call(Invocation invocation) {
        List<VmInfo> vms = invocation.services().vms().list().stream()
                .map(Vm::info)
                .filter(vm -> all || (vm.status() != VmInfo.Status.CREATED && vm.status() != VmInfo.Status.EXITED))
                .toList();
        return json.apply(quiet ? Listing.lines(vms, VmInfo::shortId) : Listing.table(vms, COLUMNS));
    }

    private static String command(VmInfo vm) {
        String command = String.join(" ", vm.command());
        return command.length() <= MAX_COMMAND_LENGTH ? command : command.substring(0, MAX_COMMAND_LENGTH - 3) + "...";
    }

    private static String status(VmInfo vm) {
        VmInfo.Health health = vm.health();
        String detail = health != null
                ? Rendering.word(health)
                : Objects.toString(vm.exitCode(), vm.error() == null ? "" : "no status");
        return Rendering.word(vm.status()) + (detail.isEmpty() ? "" : " (" + detail + ")");
    }
}
