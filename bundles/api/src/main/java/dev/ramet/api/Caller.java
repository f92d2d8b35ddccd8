package dev.ramet.api;

import java.nio.file.Path;
import java.util.Map;

/**
 * Who a request is made for. A caller that goes away cancels its request by interrupting the thread.
 *
 * @param directory what relative paths are resolved against
 * @param environment the caller's variables, such as registry logins and proxies
 */
public record Caller(Path directory, Map<String, String> environment, Progress progress) {
    public Caller {
        environment = Map.copyOf(environment);
    }
}
