package dev.ramet.e2b.internal.sandbox;

import static java.util.Objects.requireNonNull;

import dev.ramet.support.service.MovableSandboxes;
import io.soabase.recordbuilder.core.RecordBuilder;
import java.security.SecureRandom;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HexFormat;
import org.jspecify.annotations.Nullable;

/**
 * What is stored of a sandbox.
 *
 * @param vm the name of its VM, while it has one
 * @param tenant the id of the token that made it
 * @param secret of which its access token is made
 * @param trafficToken admits the requests for its ports; null if they are open to all who know its id
 * @param ends when its time is up, or was; for a paused one, when it was paused
 * @param rebootsOnResume whether its pause was to keep only its files
 */
@RecordBuilder
public record Sandbox(
        String id,
        String vm,
        String tenant,
        String secret,
        @Nullable String trafficToken,
        Settings settings,
        @Nullable Guest guest,
        Phase phase,
        Instant started,
        Instant ends,
        boolean rebootsOnResume)
        implements SandboxBuilder.With {
    private static final SecureRandom RANDOM = new SecureRandom();

    /** Each is stored before the work that it stands for is begun, so that a later daemon can finish or undo that. */
    public enum Phase {
        /** No client knows of it yet. */
        STARTING,
        /** Its VM counts, and a snapshot of its last pause is left over. */
        RUNNING,
        /** Its VM stands still, and its snapshot is being taken. */
        PAUSING,
        /** Its snapshot counts, and a VM of its name is left over. */
        PAUSED,
        ENDING
    }

    /** One that is about to be made. */
    static Sandbox draft(String tenant, Settings settings) {
        String id = randomHex(12);
        Instant now = Instant.now().truncatedTo(ChronoUnit.MILLIS);
        return new Sandbox(
                id,
                vmOf(id),
                tenant,
                randomHex(32),
                settings.publicPorts() ? null : randomHex(32),
                settings,
                null,
                Phase.STARTING,
                now,
                now,
                false);
    }

    /** The name of the VM of any sandbox but one of several forks, whose VMs are numbered. */
    public static String vmOf(String id) {
        return MovableSandboxes.NAMES + id;
    }

    /** Known from the end of its start on. */
    public Guest knownGuest() {
        return requireNonNull(guest);
    }

    public boolean isPaused() {
        return phase == Phase.PAUSING || phase == Phase.PAUSED;
    }

    /** When nothing of it is left, unless a request comes first. */
    public Instant expires() {
        return isPaused() || settings.onTimeout() != Settings.OnTimeout.KILL ? ends.plus(settings.retention()) : ends;
    }

    String pauseTag() {
        return MovableSandboxes.PAUSE_TAGS + id;
    }

    private static String randomHex(int bytes) {
        byte[] random = new byte[bytes];
        RANDOM.nextBytes(random);
        return HexFormat.of().formatHex(random);
    }
}
