package dev.ramet.image.store.internal.squashfs;

import java.io.IOException;
import java.util.HashMap;
import java.util.Map;

/** The user and group ids, which inodes give by their places here. */
final class OwnerTable {
    private static final int MAX_COUNT = 0xFFFF;

    private final Table ids;
    private final Map<Long, Integer> places = new HashMap<>();

    OwnerTable(Table ids) {
        this.ids = ids;
    }

    int count() {
        return places.size();
    }

    int placeOf(long id) throws IOException {
        Integer known = places.putIfAbsent(id, places.size());
        if (known != null) {
            return known;
        }
        if (places.size() > MAX_COUNT) {
            throw new IOException("the image has more than " + MAX_COUNT + " different owners and groups");
        }
        ids.content().u32(id);
        return places.size() - 1;
    }

    /** Returns where a reader starts. */
    long appendTo(Fields image) throws IOException {
        long blocks = ids.appendTo(image);
        long start = image.position();
        ids.appendIndexTo(image, blocks);
        return start;
    }
}
