package dev.ramet.core.internal.link;

import static java.util.stream.Collectors.joining;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.api.vm.FileWatch;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.StartFailure;
import dev.ramet.api.vm.Vm;
import dev.ramet.core.internal.model.SpecResolver;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.support.RawText;
import dev.ramet.support.Struct;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Each call is one process of {@code agent/files.c} in the container, which the kernel holds to the user's rights. */
public record GuestFileSystem(Supplier<Agent> enter, VmRecord vm, String user) implements ContainerFiles {
    /** Less than Linux takes, to leave room for a slash and the end. */
    private static final int MAX_PATH_BYTES = 4094;

    private static final int PIECE_BYTES = 240 * 1024;
    private static final int STATUS_UNKNOWN_USER = 126;

    @Override
    public FileEntry stat(String path) {
        String file = absolute(path);
        try (FileAnswer answer = ask("stat", path.endsWith("/") ? file + "/" : file)) {
            return answer.onlyEntry(file);
        }
    }

    @Override
    public List<FileEntry> list(String path, int depth) {
        if (depth < 1) {
            throw RametException.invalid("the depth of a listing is at least 1, not " + depth);
        }
        String directory = absolute(path);
        try (FileAnswer answer = ask("list", directory, Integer.toString(depth))) {
            return answer.entriesBelow(directory);
        }
    }

    @Override
    public void read(String path, OutputStream content) throws IOException {
        try (FileAnswer answer = ask("read", absolute(path))) {
            answer.copyTo(content);
        }
    }

    @Override
    public FileEntry write(String path, InputStream content) throws IOException {
        if (path.endsWith("/")) {
            throw RametException.invalid("the path of a file cannot end with a slash");
        }
        String file = absolute(path);
        GuestChannel channel = start(true, "write", file);
        try (FileAnswer answer = new FileAnswer(new GuestStreams(channel))) {
            send(content, channel);
            return answer.onlyEntry(file);
        }
    }

    @Override
    public boolean makeDirectory(String path) {
        try (FileAnswer answer = ask("mkdir", absolute(path))) {
            boolean made = answer.text().equals("1");
            answer.requireEnd();
            return made;
        }
    }

    @Override
    public FileEntry move(String from, String to) {
        String target = removable(to);
        try (FileAnswer answer = ask("move", removable(from), target)) {
            return answer.onlyEntry(target);
        }
    }

    @Override
    public void remove(String path) {
        try (FileAnswer answer = ask("remove", removable(path))) {
            answer.requireEnd();
        }
    }

    @Override
    public FileWatch watch(String path, boolean recursive) {
        FileAnswer answer = recursive ? ask("watch", absolute(path), "recursive") : ask("watch", absolute(path));
        try (Undo undo = new Undo()) {
            undo.add(answer);
            answer.text();
            undo.keep();
            return new GuestWatch(answer);
        }
    }

    /** Only a short piece ends the content, so the agent takes no broken stream for a whole one. */
    private static void send(InputStream content, GuestChannel channel) throws IOException {
        long offset = 0;
        for (int length = PIECE_BYTES; length == PIECE_BYTES && !channel.hasEnded(); ) {
            byte[] piece;
            try {
                piece = content.readNBytes(PIECE_BYTES);
            } catch (IOException e) {
                // So that its draft is gone by the time the caller looks.
                channel.closeInput();
                channel.drain(channel.timeout());
                throw e;
            }
            length = piece.length;
            byte[] framed = new Struct().u32(length).bytes(piece).toBytes();
            channel.write(offset, framed);
            offset += framed.length;
        }
    }

    /** Any ".." stays, since only the guest knows which names are links. */
    private String absolute(String path) {
        if (path.isEmpty()) {
            throw RametException.invalid("the path is empty");
        }
        String plain = Stream.of(SpecResolver.inContainer(vm, path).split("/"))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .collect(joining("/", "/", ""));
        if (RawText.encode(plain).length > MAX_PATH_BYTES) {
            throw RametException.invalid("the path is over the limit of " + MAX_PATH_BYTES + " bytes");
        }
        return plain;
    }

    private String removable(String path) {
        String file = absolute(path);
        if (file.equals("/") || file.endsWith("/..")) {
            throw RametException.invalid("\"/\", and a path that ends in \"..\", cannot be moved, replaced or removed");
        }
        return file;
    }

    private FileAnswer ask(String... words) {
        return new FileAnswer(new GuestStreams(start(false, words)));
    }

    private GuestChannel start(boolean input, String... words) {
        List<String> arguments =
                Stream.concat(Stream.of("file"), Stream.of(words)).toList();
        ProcessSpec asked = new ProcessSpec(arguments, List.of(), "/", user, null, input, false);
        Agent agent = enter.get();
        agent.requireRecent("work on single files");
        try {
            return agent.builtInAsUser(
                    SpecResolver.exec(vm, asked, Vm.Place.CONTAINER).withEnvironment(List.of()));
        } catch (StartFailure e) {
            throw e.status() == STATUS_UNKNOWN_USER ? e.as(RametException.Kind.INVALID) : e;
        }
    }
}
