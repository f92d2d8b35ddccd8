package dev.ramet.api.storage;

import dev.ramet.api.host.Finding;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ConsumerType;

/** The ability of a {@link Storage} to make an encrypted file system that it works on. */
@ConsumerType
public interface EncryptedStoreMaking {
    /** As {@link StoreMaking#makeStore}. The key is all of the file, which may be a pipe and so is read once. */
    Finding makeEncryptedStore(Path folder, long bytes, Path keyFile);
}
