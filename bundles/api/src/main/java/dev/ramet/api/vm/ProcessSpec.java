package dev.ramet.api.vm;

import io.soabase.recordbuilder.core.RecordBuilder;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A command in a container. What is empty comes from the image or, for an exec, from the main command. Texts may hold
 * bytes that are not UTF-8, as lone surrogates from U+DC80 to U+DCFF.
 *
 * @param environment entries of the form {@code NAME=VALUE}; the last of a name wins
 * @param user {@code USER[:GROUP]}, by name or number
 * @param terminal the terminal's first size, or null for pipes
 * @param input whether standard input stays open
 */
@RecordBuilder
public record ProcessSpec(
        List<String> arguments,
        List<String> environment,
        String workingDirectory,
        String user,
        @Nullable TerminalSize terminal,
        boolean input,
        boolean privileged)
        implements ProcessSpecBuilder.With {
    public ProcessSpec {
        Objects.requireNonNull(workingDirectory);
        Objects.requireNonNull(user);
        arguments = List.copyOf(arguments);
        environment = List.copyOf(environment);
    }

    public static ProcessSpec of(List<String> arguments) {
        return new ProcessSpec(arguments, List.of(), "", "", null, false, false);
    }
}
