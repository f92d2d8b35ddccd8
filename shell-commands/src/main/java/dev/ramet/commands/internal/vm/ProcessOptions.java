package dev.ramet.commands.internal.vm;

import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.verb.Variables;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options that {@code run}, {@code exec} and {@code sim debug} share. */
public final class ProcessOptions {
    @Option(
            names = {"-i", "--interactive"},
            description = "Pass standard input on.")
    private boolean interactive;

    @Option(
            names = {"-t", "--tty"},
            description = "Give the command a terminal.")
    private boolean terminal;

    @Option(
            names = {"-e", "--env"},
            paramLabel = "K=V",
            description = "Set a variable; K alone copies yours.")
    private List<String> variables = new ArrayList<>();

    @Option(names = "--env-file", paramLabel = "FILE", description = "Read variables from a file of K=V lines.")
    private List<String> variableFiles = new ArrayList<>();

    @Option(
            names = {"-w", "--workdir"},
            paramLabel = "DIR",
            description = "The working directory.")
    private String directory = "";

    @Option(
            names = {"-u", "--user"},
            paramLabel = "USER[:GROUP]",
            description = "Who runs it, by name or number.")
    private String user = "";

    @Option(names = "--privileged", description = "Give every capability, within the VM.")
    private boolean privileged;

    public ProcessSpec toSpec(List<String> arguments, Invocation invocation) {
        return toSpec(List.of(), arguments, invocation);
    }

    /** The user's own variables replace those given here. */
    ProcessSpec toSpec(List<String> firstVariables, List<String> arguments, Invocation invocation) {
        Variables environment = new Variables(invocation.client().environment());
        firstVariables.forEach(environment::add);
        variableFiles.forEach(file -> environment.addFile(invocation.resolve(file)));
        variables.forEach(environment::add);
        return new ProcessSpec(
                arguments,
                environment.entries(),
                directory,
                user,
                terminal ? invocation.client().terminalSize() : null,
                interactive,
                privileged);
    }
}
