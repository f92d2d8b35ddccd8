package dev.ramet.e2b.internal.sandbox;

import dev.ramet.api.RametException;
import dev.ramet.support.Folders;
import dev.ramet.support.StoredFormat;
import java.io.IOException;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;

/** The sandboxes' records, one file for each. Writers of one record must take turns. */
final class SandboxStore {
    private static final Logger LOG = System.getLogger(SandboxStore.class.getName());
    static final StoredFormat<Sandbox> FORMAT = StoredFormat.first("sandbox record", Sandbox.class);

    private final Path folder;
    private final Map<String, Sandbox> byId = new ConcurrentHashMap<>();

    SandboxStore(Path folder) {
        this.folder = folder;
        try {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
            for (Path file : Folders.list(folder)) {
                load(file);
            }
        } catch (IOException e) {
            throw RametException.cannot("read the sandboxes' records", e);
        }
    }

    /** A crash can leave a draft, and a power cut an empty record of a sandbox that was running. */
    private void load(Path file) throws IOException {
        if (!file.toString().endsWith(".json") || Files.size(file) == 0) {
            Files.delete(file);
            return;
        }
        try {
            Sandbox sandbox = FORMAT.read(file);
            byId.put(sandbox.id(), sandbox);
        } catch (RametException e) {
            LOG.log(Level.WARNING, e.getMessage());
        }
    }

    Optional<Sandbox> find(String id) {
        return Optional.ofNullable(byId.get(id));
    }

    List<Sandbox> all() {
        return List.copyOf(byId.values());
    }

    /** Only a paused sandbox outlasts a power cut, so only its record waits for the disk. */
    Sandbox put(Sandbox sandbox) {
        if (sandbox.isPaused()) {
            FORMAT.write(fileOf(sandbox), sandbox);
        } else {
            FORMAT.writeVolatile(fileOf(sandbox), sandbox);
        }
        byId.put(sandbox.id(), sandbox);
        return sandbox;
    }

    void remove(Sandbox sandbox) {
        try {
            Files.deleteIfExists(fileOf(sandbox));
        } catch (IOException e) {
            throw RametException.cannot("remove the record of the sandbox " + sandbox.id(), e);
        }
        byId.remove(sandbox.id());
    }

    private Path fileOf(Sandbox sandbox) {
        return folder.resolve(sandbox.id() + ".json");
    }
}
