package dev.ramet.support;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.Consumer;
import java.util.zip.CRC32;

/**
 * A kind of JSON file that Ramet keeps. Each file carries the version under {@code format}, and a newer one is refused.
 *
 * @param checked whether files carry a checksum under {@code check}, by which an edit is told; one without it is trusted
 * @param what names the kind in messages, such as "VM record"
 * @param upgrades the first turns format 1 into format 2, and so on; a file is upgraded as it is read
 */
public record StoredFormat<T>(String what, Class<T> type, boolean checked, List<Consumer<ObjectNode>> upgrades) {
    private static final String VERSION_KEY = "format";

    private static final String CHECK_KEY = "check";

    /** A later release wrote the file, which must be left as it is. */
    public static final class TooNew extends RametException {
        TooNew(String message) {
            super(Kind.UNSUPPORTED, message, null);
        }
    }

    /** A kind of file that is still in format 1, and has no checksum. */
    public static <T> StoredFormat<T> first(String what, Class<T> type) {
        return new StoredFormat<>(what, type, false, List.of());
    }

    public int version() {
        return upgrades.size() + 1;
    }

    public T read(Path file) {
        try {
            return parse(Files.readAllBytes(file), file.toString());
        } catch (IOException e) {
            throw RametException.cannot("read the " + what, e);
        }
    }

    /** For one that is kept or sent elsewhere than in a file. The place follows its kind in messages. */
    public T fromText(String text, String place) {
        return parse(text.getBytes(UTF_8), place);
    }

    public String toText(T value) {
        return versioned(value).toString();
    }

    private ObjectNode versioned(T value) {
        return Json.MAPPER
                .createObjectNode()
                .put(VERSION_KEY, version())
                .setAll(Json.MAPPER.<ObjectNode>valueToTree(value));
    }

    private T parse(byte[] content, String file) {
        try {
            JsonNode tree = Json.MAPPER.readTree(content);
            int found = tree.path(VERSION_KEY).asInt(0);
            if (found > version()) {
                throw new TooNew("the %s %s has format %d, but this Ramet reads up to %d; upgrade Ramet"
                        .formatted(what, file, found, version()));
            }
            if (found < 1) {
                throw new RametException("the %s %s is damaged: it has no format version".formatted(what, file));
            }
            JsonNode check = ((ObjectNode) tree).remove(CHECK_KEY);
            if (check != null && !check.asText().equals(checksum(tree))) {
                throw new RametException("the %s %s is damaged: it was edited".formatted(what, file));
            }
            upgrades.subList(found - 1, upgrades.size()).forEach(upgrade -> upgrade.accept((ObjectNode) tree));
            return Json.MAPPER.treeToValue(tree, type);
        } catch (UnsupportedOperationException e) {
            // An upgrade has met a value where it expects an object.
            throw new RametException("the %s %s is damaged: %s".formatted(what, file, e.getMessage()), e);
        } catch (JsonProcessingException e) {
            throw new RametException("the %s %s is damaged: %s".formatted(what, file, e.getOriginalMessage()), e);
        } catch (IOException e) {
            throw RametException.cannot("read the " + what, e);
        }
    }

    /** Replaces the file in one step that survives a power cut. */
    public void write(Path file, T value) {
        write(file, value, true);
    }

    /** Replaces the file in one step, without waiting for the disk: for state that a power cut makes stale anyway. */
    public void writeVolatile(Path file, T value) {
        write(file, value, false);
    }

    private void write(Path file, T value, boolean durable) {
        ObjectNode tree = versioned(value);
        try {
            if (checked) {
                tree = Json.MAPPER
                        .createObjectNode()
                        .put(CHECK_KEY, checksum(tree))
                        .setAll(tree);
            }
            Folders.replace(file, Json.MAPPER.writerWithDefaultPrettyPrinter().writeValueAsBytes(tree), durable);
        } catch (IOException e) {
            throw RametException.cannot("write the " + what + " " + file, e);
        }
        CrashPoints.pass();
    }

    /** CRC-32 of the other keys as compact JSON. */
    private static String checksum(JsonNode tree) throws JsonProcessingException {
        CRC32 sum = new CRC32();
        sum.update(Json.MAPPER.writeValueAsBytes(tree));
        return Long.toHexString(sum.getValue());
    }
}
