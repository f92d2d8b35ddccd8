package dev.ramet.e2b.internal.envd;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.RametException;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.e2b.internal.wire.Wire;
import java.io.IOException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls of {@code filesystem.Filesystem}, but for those of {@link Watches}. */
final class FilesystemService {
    private record OnePath(@Nullable String path) {}

    private record Listing(@Nullable String path, int depth) {}

    private record Move(@Nullable String source, @Nullable String destination) {}

    private FilesystemService() {}

    static JsonNode stat(ConnectCall call, Target target) throws IOException {
        UserFiles user = UserFiles.of(target);
        return entry(
                user, user.files().stat(user.resolve(call.read(OnePath.class).path())));
    }

    static JsonNode listDir(ConnectCall call, Target target) throws IOException {
        Listing asked = call.read(Listing.class);
        UserFiles user = UserFiles.of(target);
        List<FileEntry> entries = user.files().list(user.resolve(asked.path()), asked.depth() == 0 ? 1 : asked.depth());
        return Wire.object()
                .set(
                        "entries",
                        Wire.array(entries.stream().map(UserFiles::describe).toList()));
    }

    static JsonNode makeDir(ConnectCall call, Target target) throws IOException {
        UserFiles user = UserFiles.of(target);
        String path = user.resolveGiven(call.read(OnePath.class).path());
        target.tenant().requireDisk();
        if (!user.files().makeDirectory(path)) {
            throw new ConnectError(ConnectError.Code.ALREADY_EXISTS, "the directory " + path + " exists");
        }
        return entry(user, user.files().stat(path));
    }

    static JsonNode move(ConnectCall call, Target target) throws IOException {
        Move asked = call.read(Move.class);
        UserFiles user = UserFiles.of(target);
        String from = user.resolveGiven(asked.source());
        String to = user.resolveGiven(asked.destination());

        return entry(user, user.files().move(from, to));
    }

    /** As in E2B, it is no error if the file is missing. */
    static JsonNode remove(ConnectCall call, Target target) throws IOException {
        UserFiles user = UserFiles.of(target);
        try {
            user.files().remove(user.resolveGiven(call.read(OnePath.class).path()));
        } catch (RametException e) {
            if (e.kind() != RametException.Kind.NOT_FOUND || target.hasEnded()) {
                throw e;
            }
        }
        return Wire.object();
    }

    private static JsonNode entry(UserFiles user, FileEntry entry) {
        return Wire.object().set("entry", user.describeFollowing(entry));
    }
}
