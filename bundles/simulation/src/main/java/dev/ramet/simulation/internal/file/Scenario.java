package dev.ramet.simulation.internal.file;

import com.fasterxml.jackson.databind.JsonNode;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What a file's {@code x-ramet-sim} says.
 *
 * @param recovery how long the system has to get healthy, and each liveness check to pass, once the faults have ended
 */
public record Scenario(
        Duration duration,
        Duration recovery,
        List<Step> setup,
        List<Workload> drivers,
        Map<Phase, List<Step>> checks,
        List<Route> world,
        Faults faults,
        Machine machine) {
    /** The one machine of an exact run. A memory of zero follows from the services' limits. */
    public record Machine(int memoryMib, long diskBytes) {}
    /** When a check runs. */
    public enum Phase {
        SETUP,
        SAFETY,
        LIVENESS
    }

    /** What a driver, a check or a step of the set-up runs. */
    public sealed interface Code {
        /** A null service stands for the host. */
        record Command(@Nullable String service, List<String> arguments) implements Code {}

        /** A registered service. */
        record Java(String name) implements Code {}

        /** The built-in check of registers. */
        record Linearizable() implements Code {}
    }

    /** For a driver, the timeout is that of each operation. */
    public record Step(String name, Code code, Duration timeout) {
        public boolean isHostCommand() {
            return code instanceof Code.Command command && command.service() == null;
        }

        /** Empty unless it is a command that runs in one. */
        public Optional<String> service() {
            return code instanceof Code.Command command ? Optional.ofNullable(command.service()) : Optional.empty();
        }
    }

    /** About how long the busiest driver has for each planned operation. */
    public Duration spacing() {
        return duration.dividedBy(drivers.stream()
                .mapToLong(driver -> Math.max(1, driver.count().most()))
                .max()
                .orElse(1));
    }

    public boolean hasFamily(String name) {
        return faults.families().stream()
                .anyMatch(family -> family.choice().name().equals(name));
    }

    public Stream<Step> allChecks() {
        return checks.values().stream().flatMap(List::stream);
    }

    /** A driver with no operations makes up its own. */
    public record Workload(Step step, Bounds count, List<Weighted<OperationKind>> operations) {}

    /** Each of the value's fields is drawn from a range or from a list. */
    public record OperationKind(String name, SequencedMap<String, Function<Dice, JsonNode>> fields) {}

    /** A choice is made in proportion to the weights. */
    public record Weighted<T>(T choice, int weight) {}

    /** A method may be {@code *}, and a path may end in one. */
    public record Route(
            String host, int port, boolean https, String method, String path, List<Weighted<Reply>> replies) {
        public String key() {
            return "%s %s:%d%s".formatted(method, host, port, path);
        }
    }

    /** With {@code hangUp}, the request is taken and the connection closed. */
    public record Reply(int status, Map<String, String> headers, String body, Bounds delay, boolean hangUp) {}

    /** The faults that a seed may mix. */
    public record Faults(Bounds count, List<Weighted<Family>> families) {}

    /** One family, with this file's targets and bounds. */
    public record Family(String name, List<Target> targets, Bounds length, SortedMap<String, Bounds> parameters) {}

    /** A service, or with a dependency the edge between the two. */
    public record Target(String service, @Nullable String dependency) {}
}
