package dev.ramet.commands.internal.vm;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Usage;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.JsonOption;
import dev.ramet.commands.internal.verb.Listing;
import dev.ramet.commands.internal.verb.Verb;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(description = "Show what VMs take of this host.", footer = "  ramet stats --no-stream db")
public final class Stats implements Verb {
    private static final Duration SAMPLE = Duration.ofSeconds(1);
    private static final String CLEAR_SCREEN = "\033[H\033[2J";

    /** A busy processor counts as 100 per cent. The limit is the guest's memory. */
    public record Row(String name, String id, double cpuPercent, long memoryBytes, long memoryLimitBytes) {}

    private static final List<Listing.Column<Row>> COLUMNS = List.of(
            new Listing.Column<>("NAME", Row::name),
            new Listing.Column<>("CPU", row -> String.format(Locale.ROOT, "%.1f%%", row.cpuPercent())),
            new Listing.Column<>("HOST MEMORY", row -> (row.memoryBytes() >> 20) + " MiB"),
            new Listing.Column<>("GUEST MEMORY", row -> (row.memoryLimitBytes() >> 20) + " MiB"));

    @Option(names = "--no-stream", description = "Print once, as it does when the output is no terminal.")
    private boolean once;

    @Parameters(paramLabel = "VM", description = "By default, all that run.")
    private List<String> names = new ArrayList<>();

    @Mixin
    private JsonOption json = new JsonOption();

    @Override
    public Listing<Row> call(Invocation invocation) {
        while (true) {
            Listing<Row> table = Listing.table(sample(invocation.services().vms()), COLUMNS);

            if (once || !invocation.client().isTerminal(1) || json.isSet()) {
                return json.apply(table);
            }
            invocation.print(CLEAR_SCREEN + table.text());
        }
    }

    private List<Row> sample(Vms all) {
        List<Vm> vms = names.isEmpty()
                ? all.list().stream().filter(vm -> vm.info().pid() != null).toList()
                : names.stream().map(all::get).toList();
        List<Usage> before = vms.stream().map(Vm::usage).toList();
        long began = System.nanoTime();
        try {
            Thread.sleep(vms.isEmpty() && once ? Duration.ZERO : SAMPLE);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        }
        long elapsed = Math.max(1, System.nanoTime() - began);
        return IntStream.range(0, vms.size())
                .mapToObj(index -> row(vms.get(index), before.get(index), elapsed))
                .toList();
    }

    private static Row row(Vm vm, Usage before, long elapsedNanos) {
        VmInfo info = vm.info();
        Usage now = vm.usage();
        long busy = Math.max(0, now.cpuTime().minus(before.cpuTime()).toNanos());
        return new Row(
                info.name(),
                info.id(),
                Math.round(1000.0 * busy / elapsedNanos) / 10.0,
                now.memoryBytes(),
                (long) info.memoryMib() << 20);
    }
}
