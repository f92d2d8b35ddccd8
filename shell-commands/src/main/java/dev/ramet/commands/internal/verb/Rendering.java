package dev.ramet.commands.internal.verb;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import dev.ramet.api.vm.Balloon;
import dev.ramet.support.Json;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Turns a command's value into text: a listing as it likes, a text as a line, and anything else as JSON. */
public final class Rendering {
    private static final DefaultPrettyPrinter PRINTER = new DefaultPrettyPrinter(Separators.createDefaultInstance()
                    .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
                    .withArrayEmptySeparator("")
                    .withObjectEmptySeparator(""))
            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);

    private Rendering() {}

    public static String text(Object value) {
        return switch (value) {
            case Listing<?> listing -> listing.text();
            case String line -> line.isEmpty() || line.endsWith("\n") ? line : line + "\n";
            case Balloon balloon -> Json.MAPPER.valueToTree(balloon) + "\n";
            default -> json(value);
        };
    }

    public static String json(Object value) {
        try {
            return new String(Json.MAPPER.writer(PRINTER).writeValueAsBytes(value), UTF_8) + "\n";
        } catch (JsonProcessingException e) {
            throw new IllegalStateException(e);
        }
    }

    public static String word(Enum<?> value) {
        return value.name().toLowerCase(Locale.ROOT).replace('_', '-');
    }

    public static String size(long bytes) {
        if (bytes < 1 << 20) {
            return Math.ceilDiv(bytes, 1024) + " KiB";
        }
        boolean large = bytes >= 1 << 30;
        return String.format(
                Locale.ROOT, "%.1f %s", bytes / (double) (large ? 1 << 30 : 1 << 20), large ? "GiB" : "MiB");
    }

    public static String age(Instant then) {
        Duration age = Duration.between(then, Instant.now());
        if (age.toMinutes() < 2) {
            return Math.max(0, age.toSeconds()) + " s ago";
        }
        return age.toHours() < 2
                ? age.toMinutes() + " min ago"
                : age.toDays() < 2 ? age.toHours() + " h ago" : age.toDays() + " days ago";
    }
}
