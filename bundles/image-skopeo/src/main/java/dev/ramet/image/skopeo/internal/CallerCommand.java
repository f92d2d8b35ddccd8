package dev.ramet.image.skopeo.internal;

import dev.ramet.api.Caller;
import dev.ramet.support.HostTool;
import java.nio.file.Files;

/** Commands that run as if the caller had typed them, so that logins, mirrors, proxies and stores are the caller's. */
final class CallerCommand {
    private CallerCommand() {}

    static ProcessBuilder of(HostTool tool, Caller caller, String... arguments) {
        ProcessBuilder command = tool.command(arguments);
        command.environment().clear();
        command.environment().putAll(caller.environment());
        if (Files.isDirectory(caller.directory())) {
            command.directory(caller.directory().toFile());
        }
        return command;
    }
}
