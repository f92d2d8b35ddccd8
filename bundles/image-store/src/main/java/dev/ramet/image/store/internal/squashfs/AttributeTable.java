package dev.ramet.image.store.internal.squashfs;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.ramet.support.Digests;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;

/** The extended attributes. Equal sets are stored once. */
final class AttributeTable {
    /** In the order of their codes. */
    private static final List<String> PREFIXES = List.of("user.", "trusted.", "security.");

    private final Table pairs;
    private final Table sets;
    private final Map<String, Integer> numbers = new HashMap<>();

    AttributeTable(Table pairs, Table sets) {
        this.pairs = pairs;
        this.sets = sets;
    }

    int numberOf(Map<String, String> attributes) throws IOException {
        if (attributes.isEmpty()) {
            return SquashfsWriter.ABSENT;
        }
        SortedMap<String, String> sorted = new TreeMap<>(attributes);
        MessageDigest digest = Digests.sha256();
        sorted.forEach(
                (name, value) -> digest.update((name + "\0" + value.length() + "\0" + value).getBytes(ISO_8859_1)));
        Integer known = numbers.putIfAbsent(Digests.finish(digest), numbers.size());
        if (known != null) {
            return known;
        }
        Fields out = pairs.content();
        long start = out.position();
        for (Map.Entry<String, String> attribute : sorted.entrySet()) {
            int dot = attribute.getKey().indexOf('.') + 1;
            String name = attribute.getKey().substring(dot);
            out.u16(PREFIXES.indexOf(attribute.getKey().substring(0, dot)))
                    .u16(name.length())
                    .text(name)
                    .u32(attribute.getValue().length())
                    .text(attribute.getValue());
        }
        sets.content().u64(Table.referenceTo(start)).u32(sorted.size()).u32(out.position() - start);
        return numbers.size() - 1;
    }

    /** Returns where a reader starts. */
    long appendTo(Fields image) throws IOException {
        if (numbers.isEmpty()) {
            return SquashfsWriter.ABSENT;
        }
        long pairsStart = pairs.appendTo(image);
        long setsStart = sets.appendTo(image);
        long start = image.position();
        sets.appendIndexTo(image.u64(pairsStart).u32(numbers.size()).u32(0), setsStart);
        return start;
    }
}
