package dev.ramet.volume.fuse.internal.view;

import dev.ramet.linux.OpenFile;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the handles of one file in a view have in common: its locks, and the descriptor of its data file. */
final class Opening {
    private static final OpenFile.Range FREE = new OpenFile.Range(OpenFile.Lock.NONE, 0, Long.MAX_VALUE);

    private record Held(ViewFile owner, boolean isFlock, OpenFile.Range range) {}

    private List<Held> locks = List.of();
    int handles;

    @Nullable
    OpenFile data;

    OpenFile.Range obstacleTo(ViewFile owner, boolean isFlock, OpenFile.Range range) {
        return locks.stream()
                .filter(held -> !held.owner().equals(owner)
                        && held.isFlock() == isFlock
                        && held.range().excludes(range))
                .map(Held::range)
                .findFirst()
                .orElse(FREE);
    }

    boolean tryLock(ViewFile owner, boolean isFlock, OpenFile.Range range) {
        if (obstacleTo(owner, isFlock, range).lock() != OpenFile.Lock.NONE) {
            return false;
        }
        Stream<Held> rest = locks.stream()
                .flatMap(held -> held.owner().equals(owner) && held.isFlock() == isFlock
                        ? held.range().without(range).map(part -> new Held(owner, isFlock, part))
                        : Stream.of(held));
        locks = Stream.concat(rest, Stream.of(new Held(owner, isFlock, range)))
                .filter(held -> held.range().lock() != OpenFile.Lock.NONE)
                .toList();
        return true;
    }

    void unlockAll(ViewFile owner) {
        if (!locks.isEmpty()) {
            locks = locks.stream().filter(held -> !held.owner().equals(owner)).toList();
        }
    }
}
