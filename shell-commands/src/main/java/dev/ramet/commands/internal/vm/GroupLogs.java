package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.Lines;
import dev.ramet.support.LogQuery;
import dev.ramet.support.Mutex;
import dev.ramet.support.Parallel;
import dev.ramet.support.RawText;
import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** Prints the logs of several VMs, each line after its VM's name. */
public final class GroupLogs {
    private GroupLogs() {}

    /** The VMs of the named services, with their replicas; with no names, all. */
    static List<VmInfo> choose(GroupInfo group, List<String> services) {
        Function<VmInfo, List<String>> names =
                vm -> Stream.of(GroupInfo.SERVICE_LABEL, GroupSpec.REPLICA_LABEL, GroupInfo.COMPOSE_LABELS + "service")
                        .map(label -> vm.labels().getOrDefault(label, vm.name()))
                        .toList();
        for (String service : services) {
            if (group.vms().stream().noneMatch(vm -> names.apply(vm).contains(service))) {
                throw RametException.notFound(
                        "neither a VM nor a service of " + group.name() + " has the name \"" + service + "\"");
            }
        }
        return group.vms().stream()
                .filter(vm -> services.isEmpty() || !Collections.disjoint(names.apply(vm), services))
                .toList();
    }

    /** Those that are followed are printed as they come, and others one after another. */
    static void print(List<Vm> vms, LogQuery query, Client client) {
        print(vms, query.follow(), vm -> query.open(vm, _ -> true), client);
    }

    /** The same, from readers that the caller opens. */
    public static void print(List<Vm> vms, boolean follow, Function<Vm, OutputReader> open, Client client) {
        int width = vms.stream().mapToInt(vm -> vm.info().name().length()).max().orElse(1);
        Mutex writing = new Mutex();
        Parallel.forEach(vms, follow ? Math.max(1, vms.size()) : 1, vm -> {
            byte[] prefix =
                    RawText.encode(("%-" + width + "s | ").formatted(vm.info().name()));
            try (OutputReader log = open.apply(vm)) {
                for (Optional<Output> output = log.next(); output.isPresent(); output = log.next()) {
                    ByteArrayOutputStream lines = new ByteArrayOutputStream();
                    Lines.of(output.get().bytes()).forEach(line -> {
                        lines.writeBytes(prefix);
                        lines.writeBytes(line);
                        // The next line may be another VM's.
                        lines.writeBytes(line[line.length - 1] == '\n' ? new byte[0] : new byte[] {'\n'});
                    });
                    Output named = output.get().with(ByteBuffer.wrap(lines.toByteArray()));
                    writing.run(() -> client.write(named));
                }
                log.requireWhole();
            }
        });
    }
}
