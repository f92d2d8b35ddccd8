package dev.ramet.support;

import dev.ramet.api.RametException;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A component's optional references whose services are activated only by their first use. Each reference is named as its
 * interface, and its bind method calls {@link #changed}.
 */
public final class LazyReferences {
    private final Function<String, @Nullable Object> locate;
    private final Changes changes = new Changes(this);
    private long changeCount;

    /** Takes the {@code locateService} of the component's context. */
    public LazyReferences(Function<String, @Nullable Object> locate) {
        this.locate = locate;
    }

    public synchronized void changed() {
        changeCount++;
        changes.announce();
    }

    public <T> Optional<T> find(Class<T> type) {
        return Optional.ofNullable(locate.apply(type.getSimpleName())).map(type::cast);
    }

    /** A daemon that has just started may not have reached that bundle yet. */
    public <T> T await(Class<T> type, String bundle) {
        while (true) {
            long seen = changeCount();
            // Outside the lock, since this activates the service.
            Optional<T> found = find(type);
            if (found.isPresent()) {
                return found.get();
            }
            if (!awaitChangeAfter(seen)) {
                throw RametException.unavailable("the bundle dev.ramet." + bundle
                        + ", or one that it needs, is not running; \"ramet shell lb\" lists them");
            }
        }
    }

    private synchronized long changeCount() {
        return changeCount;
    }

    private synchronized boolean awaitChangeAfter(long seen) {
        return changes.await(() -> changeCount != seen, Timeouts.seconds(5));
    }
}
