package dev.ramet.commands.internal;

import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Verb;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(description = "Print a completion script for bash or zsh.", footer = "  source <(ramet completion bash)")
public final class Completion implements Verb {
    enum Dialect {
        BASH,
        ZSH
    }

    @Parameters(paramLabel = "SHELL", description = "bash or zsh; one script serves both.")
    @SuppressWarnings("unused") // Accepted, and changes nothing.
    private Dialect shell = Dialect.BASH;

    @Override
    public String call(Invocation invocation) {
        return picocli.AutoComplete.bash("ramet", tree(""));
    }

    private static CommandLine tree(String name) {
        CommandLine command =
                Catalog.parser(name).orElseGet(() -> new CommandLine(CommandLine.Model.CommandSpec.create()));
        command.setCommandName(name.isEmpty() ? "ramet" : name.substring(name.indexOf(' ') + 1));
        Catalog.wordsAfter(name).forEach(word -> command.addSubcommand(word, tree((name + " " + word).strip())));
        return command;
    }
}
