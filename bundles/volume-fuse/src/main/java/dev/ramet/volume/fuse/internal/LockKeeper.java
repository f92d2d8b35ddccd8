package dev.ramet.volume.fuse.internal;

import dev.ramet.api.volume.ShareSite;
import dev.ramet.linux.FileHandle;
import dev.ramet.linux.KeptLocks;
import dev.ramet.linux.OpenFile;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The VM's keeper, through which locks on the host's files outlast a daemon. Without one, they are taken again if they can be. */
final class LockKeeper implements AutoCloseable {
    private static final Logger LOG = System.getLogger(LockKeeper.class.getName());

    private final ShareSite site;
    private @Nullable KeptLocks connection;
    private boolean failed;

    private interface Order {
        void give(KeptLocks keeper) throws IOException;
    }

    LockKeeper(ShareSite site) {
        this.site = site;
        // A view's locks are in this process, as is everyone who could want them.
        failed = site.view().isPresent();
    }

    void keep(long number, FileHandle file) {
        give(keeper -> keeper.keep(number, (OpenFile) file));
    }

    void drop(long number) {
        give(keeper -> keeper.drop(number));
    }

    /** What it holds for an earlier server, by the numbers that this gave. */
    Map<Long, FileHandle> fetch() {
        Map<Long, FileHandle> kept = new HashMap<>();
        give(keeper -> kept.putAll(keeper.fetch()));
        return kept;
    }

    @Override
    public void close() {
        Optional.ofNullable(connection).ifPresent(KeptLocks::close);
    }

    private void give(Order order) {
        if (failed) {
            return;
        }
        try {
            if (connection == null) {
                connection = new KeptLocks(site.lockSocket(), site.number());
            }
            order.give(connection);
        } catch (IOException e) {
            failed = connection == null;
            LOG.log(Level.DEBUG, "the keeper holds no locks", e);
        }
    }
}
