package dev.ramet.volume.fuse.internal.view;

import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** Where in the packs the bytes of a file are. What no extent covers is a hole. */
final class Extents {
    /** A stretch of a pack. */
    record Place(long pack, long offset, long length) {
        static final int BYTES = 24;

        static Place read(ByteBuffer in) {
            return new Place(in.getLong(), in.getLong(), in.getLong());
        }

        Struct writeTo(Struct out) {
            return out.u64(pack).u64(offset).u64(length);
        }
    }

    /** The place of a file's bytes from {@code start} on. */
    record Extent(long start, Place place) {
        long end() {
            return start + place.length();
        }

        Extent clipped(long from, long to) {
            long first = Math.max(start, from);
            return new Extent(
                    first, new Place(place.pack(), place.offset() + first - start, Math.min(end(), to) - first));
        }
    }

    private final NavigableMap<Long, Extent> byStart = new TreeMap<>();
    private long bytes;

    static Extents read(ByteBuffer in) {
        Extents extents = new Extents();
        long end = 0;
        for (int count = in.getInt(); count > 0; count--) {
            Extent extent = new Extent(in.getLong(), Place.read(in));
            if (extent.start() < end || extent.end() <= extent.start()) {
                throw new IllegalArgumentException("extents out of order");
            }
            extents.append(extent);
            end = extent.end();
        }
        return extents;
    }

    void writeTo(Struct out) {
        out.u32(byStart.size());
        byStart.values().forEach(extent -> extent.place().writeTo(out.u64(extent.start())));
    }

    long bytes() {
        return bytes;
    }

    Collection<Extent> all() {
        return byStart.values();
    }

    /** It must lie after all the others. */
    void append(Extent extent) {
        bytes += extent.place().length();
        Extent last = byStart.isEmpty() ? null : byStart.lastEntry().getValue();
        if (last != null
                && last.end() == extent.start()
                && last.place().pack() == extent.place().pack()
                && last.place().offset() + last.place().length()
                        == extent.place().offset()) {
            Place joined = new Place(last.place().pack(), last.place().offset(), extent.end() - last.start());
            byStart.put(last.start(), new Extent(last.start(), joined));
        } else {
            byStart.put(extent.start(), extent);
        }
    }

    List<Extent> within(long from, long to) {
        return touching(from, to).stream()
                .map(extent -> extent.clipped(from, to))
                .toList();
    }

    /** The first that ends after this position. */
    Optional<Extent> next(long position) {
        return Stream.of(byStart.floorEntry(position), byStart.higherEntry(position))
                .filter(Objects::nonNull)
                .map(Map.Entry::getValue)
                .filter(extent -> extent.end() > position)
                .findFirst();
    }

    void cut(long from, long to) {
        for (Extent extent : touching(from, to)) {
            byStart.remove(extent.start());
            bytes -= extent.clipped(from, to).place().length();
            if (extent.start() < from) {
                byStart.put(extent.start(), extent.clipped(0, from));
            }
            if (extent.end() > to) {
                byStart.put(to, extent.clipped(to, Long.MAX_VALUE));
            }
        }
    }

    private List<Extent> touching(long from, long to) {
        return next(from)
                .filter(first -> from < to && first.start() < to)
                .map(first -> List.copyOf(byStart.subMap(first.start(), to).values()))
                .orElse(List.of());
    }
}
