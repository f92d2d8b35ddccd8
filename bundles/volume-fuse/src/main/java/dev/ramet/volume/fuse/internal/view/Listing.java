package dev.ramet.volume.fuse.internal.view;

import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import java.nio.ByteBuffer;
import java.util.Collection;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;

/** The names in a folder. Each keeps its position, so that a reader that is half way through misses none. */
final class Listing {
    /** The two before it are those of {@code .} and {@code ..}. */
    static final long FIRST_POSITION = 2;

    /** A name, and the file that it stands for. */
    record Child(String name, long device, long inode, int type, long position) {
        static Child read(ByteBuffer in) {
            return new Child(RawText.readTerminated(in), in.getLong(), in.getLong(), in.getInt(), in.getLong());
        }

        long id() {
            return Metadata.idOf(device, inode);
        }

        void writeTo(Struct out) {
            out.text(name).u64(device).u64(inode).u32(type).u64(position);
        }
    }

    private final Map<String, Child> byName = new HashMap<>();
    private final NavigableMap<Long, Child> byPosition = new TreeMap<>();

    Optional<Child> get(String name) {
        return Optional.ofNullable(byName.get(name));
    }

    Collection<Child> from(long position) {
        return byPosition.tailMap(position).values();
    }

    int size() {
        return byName.size();
    }

    long freePosition() {
        return byPosition.isEmpty() ? FIRST_POSITION : byPosition.lastKey() + 1;
    }

    /** A name that is there already keeps its position; another goes to the end. */
    Child childFor(String name, Metadata file) {
        return new Child(
                name,
                file.device,
                file.inode,
                file.type(),
                get(name).map(Child::position).orElse(freePosition()));
    }

    void put(Child child) {
        remove(child.name());
        byName.put(child.name(), child);
        byPosition.put(child.position(), child);
    }

    void remove(String name) {
        Optional.ofNullable(byName.remove(name)).ifPresent(child -> byPosition.remove(child.position()));
    }
}
