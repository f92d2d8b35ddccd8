package dev.ramet.vmm;

import java.util.Arrays;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A release's number, such as 1.16.1. */
public record VmmVersion(List<Integer> parts) {
    public static VmmVersion parse(String text) {
        return new VmmVersion(Stream.of(text.split("\\.")).map(Integer::valueOf).toList());
    }

    public boolean isBefore(String other) {
        return Arrays.compare(
                        parts.toArray(Integer[]::new), parse(other).parts().toArray(Integer[]::new))
                < 0;
    }

    public boolean is(String other) {
        return equals(parse(other));
    }

    @Override
    public String toString() {
        return parts.stream().map(String::valueOf).collect(Collectors.joining("."));
    }
}
