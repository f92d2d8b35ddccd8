package dev.ramet.commands.internal.vm;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

@Command(description = "Show where a VM's ports are published.", footer = "  ramet port db 5432")
public final class Port implements Verb {
    @Mixin
    private VmOptions options = new VmOptions();

    @Mixin
    private JsonOption json = new JsonOption();

    @Parameters(
            paramLabel = "VM [GUESTPORT[/tcp|udp]]",
            hideParamSyntax = true,
            description = "With a guest port, only its address is printed.")
    private List<String> arguments = new ArrayList<>();

    @Override
    public Listing<PublishedPort> call(Invocation invocation) {
        List<String> words = options.all(invocation.services().vms(), arguments);
        VmInfo vm = invocation.services().vms().get(words.getFirst()).info();
        if (words.size() == 1) {
            return json.apply(Listing.lines(vm.ports(), port -> guest(port) + " -> " + port.hostSide()));
        }
        String wanted = String.join(" ", words.subList(1, words.size())).toLowerCase(Locale.ROOT);
        // A bare number means TCP, unless only UDP is published.
        List<PublishedPort> found = Stream.of(wanted, wanted + "/tcp", wanted + "/udp")
                .map(name -> vm.ports().stream()
                        .filter(port -> guest(port).equals(name))
                        .toList())
                .filter(ports -> !ports.isEmpty())
                .findFirst()
                .orElseThrow(() -> RametException.notFound("the VM " + vm.name()
                        + (vm.pid() == null ? " is not running" : " does not publish the port " + wanted)));
        return json.apply(Listing.lines(found, PublishedPort::hostSide));
    }

    /** Says so if a port that was asked for without an address is not on 127.0.0.1, where its user would look first. */
    public static void noteOwnAddress(List<PublishedPort> asked, VmInfo vm, Progress progress) {
        vm.ports().stream()
                .filter(port -> !port.hostIp().equals(PublishedPort.LOOPBACK)
                        && asked.contains(port.at(PublishedPort.ANY_LOOPBACK, port.hostPort())))
                .forEach(port -> progress.notice(
                        "%s has a loopback address of its own, since several clones use one port: its %s is at %s"
                                .formatted(vm.name(), guest(port), port.hostSide())));
    }

    static String guest(PublishedPort port) {
        return port.guestPort() + "/" + port.protocol().word();
    }
}
