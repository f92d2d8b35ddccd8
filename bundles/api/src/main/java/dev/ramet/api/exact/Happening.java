package dev.ramet.api.exact;

import dev.ramet.api.vm.Output;

/** What an exact machine tells. */
public sealed interface Happening {
    /** Its container is made, and can take commands. */
    record Started(String service) implements Happening {}

    record Logged(String service, Output output) implements Happening {}

    record Exited(String service, int status) implements Happening {}

    /** Of a command or a connection. */
    record Printed(int channel, Output output) implements Happening {}

    /** A command has exited, or a connection will bring nothing more. */
    record Ended(int channel, int status) implements Happening {}

    /** To the fake world. */
    record Connected(int channel, String service, int port) implements Happening {}

    /** The target is such as {@code dns tracker.example} or {@code tcp 198.51.100.1:443}. */
    record Refused(String service, String target) implements Happening {}

    /** What an Antithesis SDK wrote. */
    record Reported(String service, String json) implements Happening {}

    /** Instrumented code has taken an edge for the first time in its process. */
    record Covered(String service, long edge) implements Happening {}
}
