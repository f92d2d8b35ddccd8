package dev.ramet.support.service;

import dev.ramet.api.Caller;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** Stores the members of an imported group, which have no signature but the group's. */
@ProviderType
public interface MemberImports {
    /** The archive must come from a file that {@link Envelopes#open} has returned, since no signer is demanded here. */
    void importMember(Path archive, String tag, Caller caller);
}
