package dev.ramet.docker.internal.container;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.docker.internal.http.Fields;
import java.util.List;
import java.util.Set;

/**
 * What a client expects to read back in the form that it sent, which a VM's spec does not keep.
 *
 * @param mounts {@code HostConfig.Mounts}
 */
public record SentFields(
        boolean attachOutput,
        boolean attachErrors,
        boolean publishAll,
        String logDriver,
        List<String> binds,
        List<JsonNode> mounts) {
    static final SentFields NONE =
            new SentFields(false, false, false, Container.DEFAULT_LOG_DRIVER, List.of(), List.of());

    /** Both of these drivers mean that the log can be read back. */
    static SentFields read(Fields request, Fields host) {
        String driver = host.object("LogConfig").text("Type");
        if (!Set.of("", Container.DEFAULT_LOG_DRIVER, "local").contains(driver)) {
            throw RametException.invalid(
                    "HostConfig.LogConfig.Type must be json-file or local: Ramet keeps the log itself");
        }
        return new SentFields(
                request.flag("AttachStdout"),
                request.flag("AttachStderr"),
                host.flag("PublishAllPorts"),
                driver.isEmpty() ? Container.DEFAULT_LOG_DRIVER : driver,
                host.peek("Binds").valueStream().map(JsonNode::asText).toList(),
                host.peek("Mounts").valueStream().toList());
    }
}
