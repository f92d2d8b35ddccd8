package dev.ramet.support;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.GuestProcess;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.stream.Stream;

/** A container's processes in the columns of {@code ps}. */
public record ProcessTable(List<String> titles, List<List<String>> processes) {
    private record Column(String title, Function<GuestProcess, Object> cell) {}

    private static final Map<String, Column> COLUMNS = Map.ofEntries(
            Map.entry("uid", new Column("UID", GuestProcess::user)),
            Map.entry("user", new Column("USER", GuestProcess::user)),
            Map.entry("pid", new Column("PID", GuestProcess::pid)),
            Map.entry("ppid", new Column("PPID", GuestProcess::parent)),
            Map.entry(
                    "pcpu",
                    new Column(
                            "%CPU",
                            one -> 100
                                    * one.cpuTime().toMillis()
                                    / Math.max(1, one.age().toMillis()))),
            Map.entry("rss", new Column("RSS", one -> one.residentBytes() >> 10)),
            Map.entry("stat", new Column("STAT", GuestProcess::state)),
            Map.entry("tty", new Column("TTY", one -> one.terminal().isEmpty() ? "?" : one.terminal())),
            Map.entry("etime", new Column("ELAPSED", one -> clock(one.age()))),
            Map.entry("time", new Column("TIME", one -> clock(one.cpuTime()))),
            Map.entry("cmd", new Column("CMD", GuestProcess::command)),
            Map.entry("args", new Column("COMMAND", GuestProcess::command)),
            Map.entry(
                    "comm",
                    new Column("COMMAND", one -> one.command().split(" ", 2)[0].replaceFirst("^.*/", ""))));

    /** The arguments are nothing, {@code -ef}, {@code aux}, or the names of columns, perhaps after {@code -o}. */
    public static ProcessTable of(List<GuestProcess> processes, String arguments) {
        String names = arguments.matches("-?[efw]*")
                ? "uid pid ppid pcpu etime tty time cmd"
                : arguments.matches("-?[auxwf]+")
                        ? "user pid pcpu rss tty stat etime time args"
                        : arguments.replaceFirst("^(-?[eaxw]+ )?-?[eaxw]*o ?", "");
        List<Column> columns = Stream.of(names.split("[, ]+"))
                .map(name -> Optional.ofNullable(COLUMNS.get(name))
                        .orElseThrow(() -> RametException.invalid("\"%s\" is no column of processes; there are %s"
                                .formatted(name, String.join(", ", new TreeSet<>(COLUMNS.keySet()))))))
                .toList();
        return new ProcessTable(
                columns.stream().map(Column::title).toList(),
                processes.stream()
                        .map(process -> columns.stream()
                                .map(column -> "" + column.cell.apply(process))
                                .toList())
                        .toList());
    }

    private static String clock(Duration time) {
        return "%02d:%02d:%02d".formatted(time.toHours(), time.toMinutesPart(), time.toSecondsPart());
    }
}
