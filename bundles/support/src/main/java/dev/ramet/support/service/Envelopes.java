package dev.ramet.support.service;

import dev.ramet.api.Caller;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** The signature and the encryption around an exported archive, whether a snapshot's or a group's. */
@ProviderType
public interface Envelopes {
    /** Writes an archive. It may close the stream. */
    interface Content {
        void writeTo(OutputStream out) throws IOException;
    }

    /** Replaces the file by a rename. The content is signed and encrypted as it comes. */
    void write(Path file, ExportOptions options, Caller caller, Content content) throws IOException;

    /**
     * Returns the archive in a file, once it is decrypted and its signer is one that the caller and the host allow.
     *
     * @param scratch an empty folder in the home, which the caller deletes. What was checked lies there, where its sender cannot change it
     */
    Path open(Path file, Path scratch, ImportOptions options, Caller caller) throws IOException;

    /** Whether the caller or the host's settings admit only signed archives. */
    boolean demandsSigner(ImportOptions options);
}
