package dev.ramet.e2b.internal.control;

import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.annotation.JsonProperty;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.Egress;
import dev.ramet.e2b.internal.sandbox.Launch;
import dev.ramet.e2b.internal.sandbox.Settings;
import dev.ramet.e2b.internal.wire.Wire;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A request to create a sandbox.
 *
 * @param secure every sandbox is, whatever this says
 * @param mcp the client itself starts the template's gateway with it
 */
record NewSandbox(
        @Nullable String templateID,
        @Nullable Integer timeout,
        int cpuCount,
        int memoryMB,
        boolean autoPause,
        @Nullable Boolean autoPauseMemory,
        @Nullable AutoResume autoResume,
        @Nullable Long pausedRetentionSeconds,
        boolean secure,
        @JsonProperty("allow_internet_access") @Nullable Boolean allowInternetAccess,
        @Nullable Network network,
        @Nullable Map<String, String> metadata,
        @Nullable Map<String, String> envVars,
        @Nullable JsonNode mcp) {
    private static final Duration DEFAULT_RETENTION = Duration.ofDays(30);
    private static final Duration LONGEST_RETENTION = Duration.ofDays(36_525);
    private static final int MAX_TEMPLATE_LENGTH = 1024;
    private static final int MAX_METADATA_LENGTH = 64 << 10;
    private static final String ALL_TRAFFIC = "0.0.0.0/0";

    record AutoResume(boolean enabled) {}

    record Network(
            @Nullable Boolean allowPublicTraffic,
            @Nullable Boolean exposeLocalhostPorts,
            @Nullable List<String> allowOut,
            @Nullable List<String> denyOut) {}

    static Duration retention(long seconds) {
        if (seconds < 1 || seconds > LONGEST_RETENTION.toSeconds()) {
            throw RametException.invalid("pausedRetentionSeconds is from one second to 100 years");
        }
        return Duration.ofSeconds(seconds);
    }

    Settings settings(Settings.@Nullable Receipt receipt) {
        String template = Wire.required("templateID", templateID);
        if (template.isEmpty() || template.length() > MAX_TEMPLATE_LENGTH) {
            throw RametException.invalid("templateID has from 1 to " + MAX_TEMPLATE_LENGTH + " characters");
        }
        Settings.OnTimeout onTimeout = !autoPause
                ? Settings.OnTimeout.KILL
                : Boolean.FALSE.equals(autoPauseMemory) ? Settings.OnTimeout.PAUSE_FILES : Settings.OnTimeout.PAUSE;
        if (network != null && Boolean.FALSE.equals(network.exposeLocalhostPorts())) {
            throw Wire.unsupported("exposeLocalhostPorts: false; allowPublicTraffic: false guards all ports");
        }
        return new Settings(
                template,
                checkedMetadata(),
                onTimeout,
                autoResume != null && autoResume.enabled(),
                pausedRetentionSeconds == null ? DEFAULT_RETENTION : retention(pausedRetentionSeconds),
                network == null || !Boolean.FALSE.equals(network.allowPublicTraffic()),
                receipt);
    }

    Launch launch() {
        return new Launch(Wire.environment(envVars), egress(), cpuCount, memoryMB);
    }

    private Map<String, String> checkedMetadata() {
        Map<String, String> given = requireNonNullElse(metadata, Map.of());
        int length = given.entrySet().stream()
                .mapToInt(entry -> entry.getKey().length()
                        + Wire.required("a value in metadata", entry.getValue()).length())
                .sum();
        if (length > MAX_METADATA_LENGTH) {
            throw RametException.invalid("metadata is over the limit of " + MAX_METADATA_LENGTH + " characters");
        }
        return given;
    }

    /** Ramet's policies deny all but what is allowed. */
    private @Nullable Egress egress() {
        List<String> denied = Wire.texts("denyOut", network == null ? null : network.denyOut());
        List<String> allowed = Wire.texts("allowOut", network == null ? null : network.allowOut());
        if (denied.contains(ALL_TRAFFIC) || Boolean.FALSE.equals(allowInternetAccess)) {
            return new Egress(
                    true,
                    allowed.stream().map(target -> new Destination(target, 0)).toList());
        }
        if (!denied.isEmpty() || !allowed.isEmpty()) {
            throw Wire.unsupported("denyOut or allowOut unless denyOut has " + ALL_TRAFFIC);
        }
        return null;
    }
}
