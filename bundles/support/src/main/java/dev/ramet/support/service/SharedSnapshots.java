package dev.ramet.support.service;

import java.io.IOException;
import java.nio.file.Path;
import org.osgi.annotation.versioning.ProviderType;

/** Lets several homes use one copy of a VM's snapshot, in a folder outside them, and so one copy of its pages. */
@ProviderType
public interface SharedSnapshots {
    /** Whether a snapshot has this tag, even a damaged one. */
    boolean exists(String tag);

    /** Copies its files into a new folder. */
    void deposit(String tag, Path shared) throws IOException;

    /** Adds the snapshot that was deposited there, under its tag. The folder must stay for as long as it, or a clone of it, does. */
    void borrow(Path shared);
}
