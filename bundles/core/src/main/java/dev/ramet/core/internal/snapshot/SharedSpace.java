package dev.ramet.core.internal.snapshot;

import dev.ramet.linux.Reflinks;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashSet;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.LongAdder;

/** Adds up files, counting each stretch of the device once, however many of them share it. */
final class SharedSpace {
    /** Ends by starts, neither overlapping nor touching. */
    private final NavigableMap<Long, Long> counted = new TreeMap<>();

    private final Set<Object> inodes = new HashSet<>();

    /** The bytes of this file that no earlier one had. */
    long add(Path file) throws IOException {
        LongAdder fresh = new LongAdder();
        if (inodes.add(Files.readAttributes(file, BasicFileAttributes.class).fileKey())) {
            Reflinks.forEachExtent(file, (place, bytes) -> fresh.add(place < 0 ? bytes : add(place, place + bytes)));
        }
        return fresh.sum();
    }

    long add(long start, long end) {
        long from = start;
        long to = end;
        long known = 0;
        for (var earlier = counted.floorEntry(end);
                earlier != null && earlier.getValue() >= start;
                earlier = counted.floorEntry(end)) {
            counted.remove(earlier.getKey());
            known += earlier.getValue() - earlier.getKey();
            from = Math.min(from, earlier.getKey());
            to = Math.max(to, earlier.getValue());
        }
        counted.put(from, to);
        return to - from - known;
    }
}
