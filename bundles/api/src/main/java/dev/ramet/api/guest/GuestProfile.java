package dev.ramet.api.guest;

import dev.ramet.api.Plugin;
import dev.ramet.api.Progress;
import org.osgi.annotation.versioning.ConsumerType;

/** A plug-in that supplies a guest, chosen by {@code --profile}. */
@ConsumerType
public interface GuestProfile extends Plugin {
    /** Returns the guest, making it first if need be. Called before every cold boot; quick once it is made. */
    Guest prepare(Progress progress);

    /** False while {@link #prepare} would take minutes, so that only a user who names the profile sets that off. */
    default boolean isQuickToPrepare() {
        return true;
    }
}
