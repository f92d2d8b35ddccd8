package dev.ramet.commands.internal.verb;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.PublishedPort;
import dev.ramet.api.network.Subnet;
import dev.ramet.support.Json;
import dev.ramet.support.syntax.PortSyntax;
import dev.ramet.support.syntax.Quantities;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.format.DateTimeParseException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import picocli.CommandLine;

/** Reads the values of options. */
public final class Values {

    private Values() {}

    /** Seconds, or a duration such as {@code 1m30s}. */
    public static final class Seconds implements CommandLine.ITypeConverter<Duration> {
        @Override
        public Duration convert(String text) {
            return converted(() -> Quantities.duration(text));
        }
    }

    /** A size such as {@code 512m}; a bare number is bytes. Rounded up to whole MiB. */
    public static final class Mebibytes implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return converted(() -> Quantities.mebibytes(text));
        }
    }

    /** A size such as {@code 10m}; a bare number is bytes. */
    public static final class Bytes implements CommandLine.ITypeConverter<Long> {
        @Override
        public Long convert(String text) {
            return converted(() -> Quantities.bytes(text));
        }
    }

    /** A number of processors, in thousandths. */
    public static final class MilliCpus implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return converted(() -> Quantities.milliCpus(text));
        }
    }

    /** Those of each {@code -p}. */
    public static List<PublishedPort> ports(List<String> texts, Invocation invocation) {
        return texts.stream()
                .flatMap(text -> PortSyntax.parse(
                        text, PortSyntax.firstFree(invocation.services().vms()))
                        .stream())
                .toList();
    }

    /** Those of each {@code K=V}. The last of a key wins, and a key alone has an empty value. */
    public static Map<String, String> pairs(List<String> texts) {
        Map<String, String> pairs = new HashMap<>();
        for (String text : texts) {
            String[] parts = text.split("=", 2);
            if (parts[0].isEmpty()) {
                throw RametException.invalid("\"" + text + "\" has no name");
            }
            pairs.put(parts[0], parts.length > 1 ? parts[1] : "");
        }
        return pairs;
    }

    /** An address, or a range such as {@code 10.1.0.0/24}. */
    public static final class Range implements CommandLine.ITypeConverter<Subnet> {
        @Override
        public Subnet convert(String text) {
            return converted(() -> Subnet.parse(text));
        }
    }

    /** {@code HOST|CIDR[:PORT]}. */
    public static final class Allowed implements CommandLine.ITypeConverter<Destination> {
        @Override
        public Destination convert(String text) {
            return converted(() -> Destination.parse(text));
        }
    }

    private static <T> T converted(Supplier<T> parse) {
        try {
            return parse.get();
        } catch (RametException e) {
            throw new CommandLine.TypeConversionException(e.getMessage());
        }
    }

    /** A date with its time, or how long ago; a negative age lies ahead. A bare number is a Unix time, as it is to Podman. */
    public static Instant time(String text, Instant now) {
        try {
            if (text.matches("[0-9]{1,11}")) {
                return Instant.ofEpochSecond(Long.parseLong(text));
            }
            if (text.startsWith("-")) {
                return now.plus(Quantities.duration(text.substring(1)));
            }
            // "date --iso-8601=ns" writes a comma.
            return text.contains("-")
                    ? OffsetDateTime.parse(text.replace(',', '.')).toInstant()
                    : now.minus(Quantities.duration(text));
        } catch (DateTimeParseException | RametException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    "\"" + text + "\" is not a time such as 10m or 2026-01-31T12:00:00Z",
                    e);
        }
    }

    /** A JSON array of arguments, or else a line for the shell. */
    public static List<String> command(String text) {
        return jsonArguments(text).orElse(List.of("/bin/sh", "-c", text));
    }

    /** A JSON array of texts, if that is what this is. */
    public static Optional<List<String>> jsonArguments(String text) {
        try {
            JsonNode array = text.startsWith("[") ? Json.MAPPER.readTree(text) : Json.MAPPER.nullNode();
            return array.isArray() && array.valueStream().allMatch(JsonNode::isTextual)
                    ? Optional.of(array.valueStream().map(JsonNode::asText).toList())
                    : Optional.empty();
        } catch (JsonProcessingException e) {
            return Optional.empty();
        }
    }
}
