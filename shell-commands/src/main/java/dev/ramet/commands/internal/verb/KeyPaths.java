package dev.ramet.commands.internal.verb;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Names of key files. A key often comes from a password manager by a pipe, so that it is on no disk. */
public final class KeyPaths {
    private static final Pattern DESCRIPTOR = Pattern.compile("-|/dev/stdin|(?:/dev|/proc/self)/fd/([0-9]{1,9})");

    private KeyPaths() {}

    /** To the daemon, {@code /dev/fd/63} would be a descriptor of its own, and not the client's. */
    public static Path resolve(Invocation invocation, String name) {
        Matcher descriptor = DESCRIPTOR.matcher(name);
        if (!descriptor.matches()) {
            return invocation.resolve(name);
        }
        int number = descriptor.group(1) == null ? 0 : Integer.parseInt(descriptor.group(1));
        Client client = invocation.client();
        if (client.pid() == ProcessHandle.current().pid() || (number <= 2 && client.isTerminal(number))) {
            throw RametException.invalid(
                    "a key cannot be typed, or piped within \"ramet shell\"; name a file in place of " + name);
        }
        return Path.of("/proc/" + client.pid() + "/fd/" + number);
    }
}
