package dev.ramet.vmm;

import dev.ramet.api.process.Program;
import dev.ramet.support.HostTool;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Builds the {@link Program} of a VMM. */
public final class Programs {
    private static final HostTool UNSHARE = new HostTool("unshare", "util-linux");

    private Programs() {}

    public static Program of(Path binary, List<String> arguments, Map<String, String> environment) {
        return new Program(
                Stream.concat(Stream.of(binary.toString()), arguments.stream()).toList(), environment);
    }

    /** For a bare restore: in a network namespace of its own, the VMM makes the tap that its snapshot names. */
    public static Program withOwnNetwork(Program program) {
        return of(
                UNSHARE.path(),
                Stream.concat(Stream.of("--map-root-user", "--net"), program.command().stream())
                        .toList(),
                program.environment());
    }
}
