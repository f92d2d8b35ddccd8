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
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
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

    /** Numbers and ranges of the host's processors, such as {@code 0-3,8}. */
    public static List<Integer> processors(String text) {
        Set<Integer> numbers = new TreeSet<>();
        for (String range : text.split(",", -1)) {
            List<Integer> ends = range.strip().matches("[0-9]{1,4}(-[0-9]{1,4})?")
                    ? Stream.of(range.strip().split("-")).map(Integer::valueOf).toList()
                    : List.of();
            if (ends.isEmpty() || ends.getFirst() > ends.getLast()) {
                throw RametException.invalid("\"" + text + "\" is not a list of processors such as 0-3,8");
            }
            IntStream.rangeClosed(ends.getFirst(), ends.getLast()).forEach(numbers::add);
        }
        return List.copyOf(numbers);
    }

    /** A number of processors. A fraction, which Podman allows, is rounded up. */
    public static final class Cpus implements CommandLine.ITypeConverter<Integer> {
        @Override
        public Integer convert(String text) {
            return converted(() -> Quantities.processors(text));
        }
    }

    /** Those of each {@code -p}. */
    public static List<PublishedPort> ports(List<String> texts) {
        return texts.stream().flatMap(text -> PortSyntax.parse(text).stream()).toList();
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
