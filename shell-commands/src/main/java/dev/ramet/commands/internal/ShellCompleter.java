package dev.ramet.commands.internal;

import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.SnapshotInfo;
import dev.ramet.commands.internal.shell.GogoSession;
import dev.ramet.commands.internal.verb.Services;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jline.reader.Candidate;
import org.jline.reader.Completer;
import org.jline.reader.LineReader;
import org.jline.reader.ParsedLine;
import picocli.CommandLine;

/** Completes commands, their options, and the names of VMs, snapshots and images. */
record ShellCompleter(GogoSession session, Services services) implements Completer {
    @Override
    public void complete(LineReader reader, ParsedLine line, List<Candidate> candidates) {
        List<String> before = new ArrayList<>(line.words().subList(0, line.wordIndex()));
        before.subList(0, before.lastIndexOf("|") + 1).clear();
        (before.isEmpty() ? commands() : arguments(before, line.word()))
                .distinct()
                .map(Candidate::new)
                .forEach(candidates::add);
    }

    private Stream<String> commands() {
        Stream<String> known =
                session.commands().stream().flatMap(name -> Stream.of(name, name.substring(name.indexOf(':') + 1)));
        return Stream.concat(known, Stream.of("exit"));
    }

    private Stream<String> arguments(List<String> before, String partial) {
        before.set(0, before.getFirst().replaceFirst("^ramet:", ""));
        try {
            return arguments(Catalog.select(before).name(), partial);
        } catch (RametException e) {
            return Stream.empty();
        }
    }

    private Stream<String> arguments(String name, String partial) {
        Optional<CommandLine> parser = Catalog.parser(name);
        if (parser.isEmpty()) {
            return Catalog.wordsAfter(name).stream();
        }
        CommandLine.Model.CommandSpec spec = parser.get().getCommandSpec();
        if (partial.startsWith("-")) {
            return spec.options().stream()
                    .filter(option -> !option.hidden())
                    .flatMap(option -> Stream.of(option.names()));
        }
        return switch (spec.positionalParameters().isEmpty()
                ? ""
                : spec.positionalParameters().getFirst().paramLabel().split(" ")[0]) {
            case "VM" -> services.vms().list().stream().map(vm -> vm.info().name());
            case "TAG" -> services.snapshots().list().stream().map(SnapshotInfo::name);
            case "IMAGE" -> services.images().list().stream().flatMap(image -> image.names().stream());
            default -> Stream.empty();
        };
    }
}
