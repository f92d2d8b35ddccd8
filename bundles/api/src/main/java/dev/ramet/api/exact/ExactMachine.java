package dev.ramet.api.exact;

import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.vm.HealthSpec;
import java.util.List;
import java.util.Optional;
import org.osgi.annotation.versioning.ProviderType;

/** A running exact machine. It stands still but during {@link #run}. One thread at a time may use it. */
@ProviderType
public interface ExactMachine extends AutoCloseable {
    /** Channels that the caller numbers lie in this range. */
    int FIRST_CHANNEL = GroupSpec.MAX_SERVICES;

    int LAST_CHANNEL = (1 << 30) - 1;

    /**
     * What happened since the last turn.
     *
     * @param nanos the guest's time
     */
    record Turn(long nanos, List<Happening> happenings) {}

    /** A moment of a machine that was restored. Closing it deletes its files. */
    interface Moment extends AutoCloseable {
        /** A new machine that is as the first one was then. */
        ExactMachine resume();

        @Override
        void close();
    }

    /** The guest's time. */
    long nanos();

    /** With what its image adds. */
    Optional<HealthSpec> healthCheckOf(String service);

    /** It is carried out as the machine next runs, after those given earlier. */
    void order(Order order);

    /** Runs until something happens, and at most until that time. It may return earlier with nothing. */
    Turn run(long untilNanos);

    /** Stores a snapshot. No order may be waiting. */
    void save(String tag, String note);

    /** Once after a turn. It changes nothing in the run. */
    Moment mark();

    /** Of all memory that the guest has written since it was restored, its disks included. */
    String memoryDigest();

    @Override
    void close();
}
