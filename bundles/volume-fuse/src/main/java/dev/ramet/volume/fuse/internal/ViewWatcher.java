package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.FileStatus;
import dev.ramet.volume.fuse.internal.view.View;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Tells a share what the other shares of its view do. */
final class ViewWatcher implements Watcher, View.User {
    private static final int MAX_WAITING = 65536;

    private List<View.Event> waiting = new ArrayList<>();
    private boolean overflowed;
    private volatile Runnable wake = () -> {};

    @Override
    public synchronized void tell(View.Event event) {
        if (waiting.size() < MAX_WAITING) {
            waiting.add(event);
        } else {
            overflowed = true;
        }
        wake.run();
    }

    @Override
    public void onChange(Runnable action) {
        wake = action;
    }

    @Override
    public Optional<Watch> watch(Node folder, FileHandle file) {
        return Optional.of(() -> {});
    }

    @Override
    public synchronized boolean hasNews() {
        return overflowed || !waiting.isEmpty();
    }

    @Override
    public synchronized List<Change> take(Nodes nodes, Predicate<Change> own) {
        List<View.Event> taken = waiting;
        waiting = new ArrayList<>();
        return taken.stream()
                .flatMap(event -> namesOf(event, nodes).map(name -> new Change(name, event.kinds())))
                .toList();
    }

    @Override
    public synchronized boolean takeOverflow() {
        boolean lost = overflowed;
        overflowed = false;
        return lost;
    }

    @Override
    public void close() {}

    private static Stream<Node.Name> namesOf(View.Event event, Nodes nodes) {
        Optional<Node> known = Optional.ofNullable(event.file()).flatMap(nodes::withIdentity);
        if (known.isEmpty()) {
            return nodes.withIdentity(event.folder()).stream().map(folder -> new Node.Name(folder, event.name()));
        }
        Node node = known.get();
        return node.type == FileStatus.FOLDER ? Stream.of(new Node.Name(node, "")) : node.names.stream();
    }
}
