package dev.ramet.itests.chaos;

import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Set;
import java.util.TreeSet;

/**
 * The model of a disk: files whose {@code fsync} was acknowledged must be there, those whose write was begun may be, and no
 * others.
 */
record Contents(Set<String> certain, Set<String> possible) {
    Contents() {
        this(new TreeSet<>(), new TreeSet<>());
    }

    Contents copy() {
        return new Contents(new TreeSet<>(certain), new TreeSet<>(possible));
    }

    static String writing(String folder, String token) {
        return "sh -c 'echo %2$s | dd of=%1$s/%2$s.t conv=fsync status=none'".formatted(folder, token);
    }

    static String reading(String folder) {
        return "sh -c 'cd %s; for f in *.t; do [ ! -e $f ] || echo ${f%%.t}=$(cat $f); done'".formatted(folder);
    }

    void check(String subject, String listing) {
        List<String> lines = listing.lines().toList();
        for (String token : certain) {
            assertTrue(lines.contains(token + "=" + token), () -> subject + " lost " + token + ": " + lines);
        }
        for (String line : lines) {
            assertTrue(possible.contains(line.split("=")[0]), () -> subject + " has another's " + line);
        }
    }
}
