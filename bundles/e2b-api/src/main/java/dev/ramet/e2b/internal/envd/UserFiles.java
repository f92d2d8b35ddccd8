package dev.ramet.e2b.internal.envd;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.e2b.internal.sandbox.Account;
import dev.ramet.e2b.internal.wire.Wire;
import dev.ramet.support.Cancellation;
import org.jspecify.annotations.Nullable;

/** A sandbox's files as one user has them, and as E2B describes them. */
record UserFiles(Account account, ContainerFiles files) {
    private static final int MAX_LINKS = 40;

    static UserFiles of(Target target) {
        Account account = target.account();
        return new UserFiles(account, target.vm().files(account.user()));
    }

    String resolve(@Nullable String path) {
        return account.resolve(requireNonNullElse(path, ""));
    }

    /** For what must not fall back on the working directory, as a removal must not. */
    String resolveGiven(@Nullable String path) {
        return resolve(Wire.required("a path", path == null || path.isEmpty() ? null : path));
    }

    /** A symbolic link is given the type of what it leads to, if that exists. */
    ObjectNode describeFollowing(FileEntry entry) {
        FileEntry end = entry;
        try {
            for (int links = 0; links < MAX_LINKS && end.type() == FileEntry.Type.SYMLINK; links++) {
                end = files.stat(targetOf(end));
            }
        } catch (RametException unreachable) {
            Cancellation.rethrowIfCancelled(unreachable);
            return describe(entry);
        }
        return end.equals(entry)
                ? describe(entry)
                : describe(entry).put("type", typeOf(end)).put("symlinkTarget", end.path());
    }

    static ObjectNode describe(FileEntry entry) {
        StringBuilder permissions = new StringBuilder(
                switch (entry.type()) {
                    case DIRECTORY -> "d";
                    case SYMLINK -> "L";
                    case FILE, OTHER -> "-";
                });
        for (int bit = 8; bit >= 0; bit--) {
            permissions.append((entry.mode() >> bit & 1) == 0 ? '-' : "xwr".charAt(bit % 3));
        }
        ObjectNode json = Wire.object()
                .put("name", nameOf(entry))
                .put("type", typeOf(entry))
                .put("path", entry.path())
                .put("size", Long.toString(entry.size()))
                .put("mode", entry.mode() & 0777)
                .put("permissions", permissions.toString())
                .put("owner", entry.owner())
                .put("group", entry.group())
                .put("modifiedTime", entry.modified().toString());
        return entry.type() == FileEntry.Type.SYMLINK
                ? json.put("isSymlink", true).put("symlinkTarget", targetOf(entry))
                : json;
    }

    static String nameOf(FileEntry entry) {
        return entry.path().substring(entry.path().lastIndexOf('/') + 1);
    }

    /** The clients leave an entry of no known type out of a listing, so a device or a pipe counts as a file. */
    private static String typeOf(FileEntry entry) {
        return switch (entry.type()) {
            case DIRECTORY -> "FILE_TYPE_DIRECTORY";
            case SYMLINK -> "FILE_TYPE_SYMLINK";
            case FILE, OTHER -> "FILE_TYPE_FILE";
        };
    }

    private static String targetOf(FileEntry link) {
        String target = requireNonNull(link.target());
        return target.startsWith("/")
                ? target
                : link.path().substring(0, link.path().lastIndexOf('/') + 1) + target;
    }
}
