package dev.ramet.api.process;

import java.util.List;
import java.util.Map;

/**
 * A program to run in a VM's folder. No shell sees the arguments.
 *
 * @param command an absolute path, then the arguments
 * @param environment all of its variables; it inherits none
 */
public record Program(List<String> command, Map<String, String> environment) {
    public Program {
        command = List.copyOf(command);
        environment = Map.copyOf(environment);
    }
}
