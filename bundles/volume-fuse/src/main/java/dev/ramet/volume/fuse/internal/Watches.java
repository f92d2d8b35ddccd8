package dev.ramet.volume.fuse.internal;

import dev.ramet.linux.FileHandle;
import dev.ramet.linux.Inotify;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** One inotify instance for all shares, since a user may have only 128. It is made for the first folder. */
final class Watches implements AutoCloseable {
    private static final Logger LOG = System.getLogger(Watches.class.getName());
    private static final int MAX_WAITING = 65536;
    /** Gathers a burst of changes into one batch, and spares a busy share a second thread's wake-ups. */
    private static final Duration PAUSE = Duration.ofMillis(10);
    /** NFS, SMB, SMB2, CIFS, FUSE, 9p and Ceph report only the changes that this host makes. */
    private static final Set<Long> REMOTE =
            Set.of(0x6969L, 0x517BL, 0xFE534D42L, 0xFF534D42L, 0x65735546L, 0x01021997L, 0xC36400L);

    private final Map<Integer, Set<FolderWatch>> byNumber = new HashMap<>();
    private final Set<Subscriber> subscribers = new HashSet<>();
    private @Nullable Inotify inotify;
    private boolean warned;

    /** One folder of one share. */
    final class FolderWatch implements Watcher.Watch {
        private final Subscriber subscriber;
        private final Node folder;
        private final int number;

        private FolderWatch(Subscriber subscriber, Node folder, int number) {
            this.subscriber = subscriber;
            this.folder = folder;
            this.number = number;
        }

        @Override
        public void cancel() {
            synchronized (Watches.this) {
                subscriber.watches.remove(this);
                Set<FolderWatch> all = byNumber.get(number);
                if (all != null && all.remove(this) && all.isEmpty() && inotify != null) {
                    byNumber.remove(number);
                    inotify.unwatch(number);
                }
            }
        }
    }

    /** One share. */
    final class Subscriber implements Watcher {
        private final Set<FolderWatch> watches = new HashSet<>();
        private List<Change> waiting = new ArrayList<>();
        private boolean overflowed;
        private volatile boolean hasNews;
        private volatile Runnable wake = () -> {};

        @Override
        public void onChange(Runnable action) {
            wake = action;
        }

        @Override
        public Optional<Watch> watch(Node folder, FileHandle file) {
            try {
                return REMOTE.contains(file.space().type())
                        ? Optional.empty()
                        : Optional.of(add(this, folder, (OpenFile) file));
            } catch (SystemError e) {
                warnOnce(e);
                return Optional.empty();
            }
        }

        @Override
        public boolean hasNews() {
            return hasNews;
        }

        @Override
        public List<Change> take(Nodes nodes, Predicate<Change> own) {
            synchronized (Watches.this) {
                distribute();
                List<Change> taken = waiting;
                waiting = new ArrayList<>();
                hasNews = overflowed;
                taken.removeIf(own);
                return taken;
            }
        }

        @Override
        public boolean takeOverflow() {
            synchronized (Watches.this) {
                boolean lost = overflowed;
                overflowed = false;
                return lost;
            }
        }

        @Override
        public void close() {
            synchronized (Watches.this) {
                List.copyOf(watches).forEach(FolderWatch::cancel);
                subscribers.remove(this);
            }
        }

        private void tell(@Nullable Change change) {
            if (change != null && waiting.size() < MAX_WAITING) {
                waiting.add(change);
            } else {
                overflowed = true;
            }
            hasNews = true;
            wake.run();
        }
    }

    synchronized Subscriber subscribe() {
        Subscriber subscriber = new Subscriber();
        subscribers.add(subscriber);
        return subscriber;
    }

    /** Its thread closes the instance, which it may be waiting on. */
    @Override
    public synchronized void close() {
        inotify = null;
    }

    private synchronized FolderWatch add(Subscriber subscriber, Node folder, OpenFile file) throws SystemError {
        if (inotify == null) {
            Inotify made = new Inotify();
            inotify = made;
            Thread.ofPlatform().daemon().name("share watches").start(() -> listen(made));
        }
        FolderWatch watch = new FolderWatch(subscriber, folder, inotify.watch(file));
        byNumber.computeIfAbsent(watch.number, _ -> new HashSet<>()).add(watch);
        subscriber.watches.add(watch);
        return watch;
    }

    private void listen(Inotify source) {
        try (source) {
            while (distribute()) {
                Thread.sleep(PAUSE);
                source.await(Duration.ofSeconds(5));
            }
        } catch (SystemError | InterruptedException e) {
            LOG.log(Level.ERROR, "changes in shared folders are no longer reported", e);
            close();
        }
    }

    private synchronized boolean distribute() {
        if (inotify == null) {
            return false;
        }
        inotify.drain(change -> {
            if ((change.kinds() & Inotify.OVERFLOWED) != 0) {
                subscribers.forEach(subscriber -> subscriber.tell(null));
            } else if ((change.kinds() & Inotify.ALL) != 0) {
                for (FolderWatch watch : byNumber.getOrDefault(change.watch(), Set.of())) {
                    watch.subscriber.tell(
                            new Watcher.Change(new Node.Name(watch.folder, change.name()), change.kinds()));
                }
            }
        });
        return true;
    }

    private synchronized void warnOnce(SystemError cause) {
        if (!warned && cause.number() != SystemError.EACCES) {
            warned = true;
            LOG.log(
                    Level.WARNING,
                    "a shared folder cannot be watched (" + cause.getMessage()
                            + "), so its guest caches little; raise fs.inotify.max_user_watches");
        }
    }
}
