package dev.ramet.itests.guest;

import static dev.ramet.api.RametException.Kind.CONFLICT;
import static dev.ramet.api.RametException.Kind.EXHAUSTED;
import static dev.ramet.api.RametException.Kind.FORBIDDEN;
import static dev.ramet.api.RametException.Kind.INVALID;
import static dev.ramet.api.RametException.Kind.NOT_FOUND;
import static dev.ramet.api.RametException.Kind.UNSUPPORTED;
import static dev.ramet.itests.guest.Scenarios.eventually;
import static dev.ramet.itests.guest.Scenarios.fails;
import static dev.ramet.itests.guest.Scenarios.refused;
import static dev.ramet.itests.guest.Scenarios.same;
import static dev.ramet.itests.guest.Scenarios.sh;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.vm.ContainerFiles;
import dev.ramet.api.vm.FileEntry;
import dev.ramet.api.vm.FileWatch;
import dev.ramet.api.vm.Vm;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/** For a VM of the image {@code toolbox} that works in {@code /tmp}, with a tmpfs of 1 MiB at {@code /small}. */
public final class FileScenarios {
    private static final int PIECE_BYTES = 240 * 1024;

    private FileScenarios() {}

    public static void everyday(Vm vm) throws Exception {
        ContainerFiles files = vm.files("ada");
        FileEntry made = files.write("work/./deep//é \n.txt", text("hello"));
        same(
                new FileEntry(
                        "/tmp/work/deep/é \n.txt", FileEntry.Type.FILE, 5, 0644, "ada", "ada", made.modified(), null),
                made);
        same("hello", sh(vm, "cat work/deep/*.txt"));
        same(List.of(true, false), List.of(files.makeDirectory("work/a/b"), files.makeDirectory("work/a/b")));
        same("/tmp/work/new/moved", files.move(made.path(), "work/new/moved").path());
        sh(vm, "ln -s new work/link; touch -d @1000000000 work/new/moved; chown 77:88 work/new/moved");
        FileEntry moved = files.stat("work/new/moved");
        same(
                List.of("77", "88", Instant.ofEpochSecond(1_000_000_000)),
                List.of(moved.owner(), moved.group(), moved.modified()));
        same("new", String.valueOf(files.stat("work/link").target()));
        same(FileEntry.Type.DIRECTORY, files.stat("work/link/").type());
        same("a deep link new", names(files, "/tmp/work", 1));
        same("a a/b deep link new new/moved", names(files, "/tmp/work", 9));
        same("moved", names(files, "/tmp/work/link", 1));
        same(true, files.list("/", 2).stream().anyMatch(entry -> entry.path().equals("/odd/caf\udce9")));
        same("latin\n", read(files, "/odd/caf\udce9"));
        files.remove("work/link/");
        same("hello", read(files, "work/new/moved"));
        files.remove("work");
        same("", names(files, "/tmp", 1));

        for (int size : new int[] {0, PIECE_BYTES, 5 * PIECE_BYTES + 1}) {
            byte[] bytes = new byte[size];
            new Random(size).nextBytes(bytes);
            same(
                    (long) size,
                    files.write("large", new ByteArrayInputStream(bytes)).size());
            ByteArrayOutputStream back = new ByteArrayOutputStream();
            files.read("large", back);
            same(true, Arrays.equals(bytes, back.toByteArray()));
        }
    }

    public static void replacing(Vm vm) throws Exception {
        ContainerFiles root = vm.files("");
        sh(vm, """
                mkdir /r; cd /r; for name in own linked open; do echo old > $name; done; chown ada:staff own; chmod 750 own
                ln -s own link; ln -s ../r/absent dangling; ln linked twin; chmod 666 open""");
        root.write("/r/link", text("1"));
        root.write("/r/dangling", text("2"));
        root.write("/r/linked", text("3"));
        vm.files("ada").write("/r/open", text("4"));
        root.write("/etc/hosts", text("5"));
        String state =
                "cd /r; echo $(cat own absent twin open /etc/hosts; stat -c ' %a %U %G' own open; readlink link; ls -A . /dev/shm)";
        String expected =
                "12345 750 ada staff 666 root root own .: absent dangling link linked open own twin /dev/shm:";
        same(expected, sh(vm, state));

        for (String path : List.of("/r/own", "/r/twin", "/r/fresh")) {
            same(
                    "broken",
                    String.valueOf(fails(IOException.class, () -> root.write(path, breaking(true)))
                            .getMessage()));
        }
        same(expected, sh(vm, state));
        // This kills the guest's process, as the death of a daemon does.
        fails(IllegalStateException.class, () -> root.write("/r/own", breaking(false)));
        eventually(() -> sh(vm, state).equals(expected));
    }

    public static void refusals(Vm vm) throws Exception {
        ContainerFiles root = vm.files("");
        ContainerFiles ada = vm.files("ada");
        sh(
                vm,
                "mkdir -p /n/closed /n/full/x; cd /n; echo old > file; echo s > closed/s; chmod 700 closed; mkfifo fifo; ln -s loop loop");
        refused(NOT_FOUND, () -> root.stat("/n/missing"));
        refused(NOT_FOUND, () -> read(root, "/n/file/below"));
        refused(NOT_FOUND, () -> root.remove("/n/missing"));
        refused(NOT_FOUND, () -> root.move("/n/missing", "/n/made/for/it"));
        refused(NOT_FOUND, () -> root.watch("/n/missing", false));
        refused(FORBIDDEN, () -> read(ada, "/n/closed/s"));
        refused(FORBIDDEN, () -> ada.list("/n/closed", 1));
        refused(FORBIDDEN, () -> ada.watch("/n/closed", false));
        refused(FORBIDDEN, () -> ada.write("/n/file", text("")));
        refused(FORBIDDEN, () -> ada.write("/n/other", text("")));
        refused(FORBIDDEN, () -> ada.remove("/n/full"));
        refused(FORBIDDEN, () -> root.write("/proc/sys/kernel/hostname", text("x")));
        for (String odd :
                List.of("/n", "/n/fifo", "/dev/zero", "/n/loop", "a\0b", "", "x".repeat(300), "x/".repeat(3000))) {
            refused(INVALID, () -> read(root, odd));
        }
        for (String odd : List.of("/n/fifo", "/dev/null", "/n/loop", "/n/new/")) {
            refused(INVALID, () -> root.write(odd, text("")));
        }
        refused(INVALID, () -> vm.files("nobody-at-all").stat("/"));
        refused(INVALID, () -> root.list("/n/file", 1));
        refused(INVALID, () -> root.list("/n", 0));
        refused(INVALID, () -> root.watch("/n/file", false));
        refused(INVALID, () -> root.remove("/."));
        refused(INVALID, () -> root.remove("/n/.."));
        refused(INVALID, () -> root.move("/n/full", "/n/full/y/z"));
        refused(CONFLICT, () -> root.makeDirectory("/n/file"));
        refused(CONFLICT, () -> root.makeDirectory("/n/file/below"));
        refused(CONFLICT, () -> root.write("/n/file/below", text("")));
        refused(CONFLICT, () -> root.write("/n/full", text("")));
        refused(CONFLICT, () -> root.move("/n/closed", "/n/full"));
        refused(UNSUPPORTED, () -> root.move("/n/file", "/small/file"));
        root.write("/small/kept", text("old"));
        refused(EXHAUSTED, () -> root.write("/small/kept", new ByteArrayInputStream(new byte[3 << 20])));
        refused(CONFLICT, () -> root.remove("/small"));
        same("kept old", names(root, "/small", 1) + " " + read(root, "/small/kept"));
        same("closed fifo file full full/x loop", names(ada, "/n", 3));
    }

    public static void watching(Vm vm) throws Exception {
        ContainerFiles files = vm.files("");
        files.write("/w/old/file", text(""));
        try (FileWatch flat = files.watch("/w", false);
                FileWatch deep = files.watch("/w", true)) {
            files.write("/w/a", text("1"));
            sh(vm, "cd /w; chmod 600 a; echo 2 >> old/file; mv a b; rm b");
            same("CREATE a, WRITE a, CHMOD a, RENAME a, CREATE b, REMOVE b", until("REMOVE b", flat));
            same("CREATE a, WRITE a, CHMOD a, WRITE old/file, RENAME a, CREATE b, REMOVE b", until("REMOVE b", deep));
            files.write("/w/old/file", text("3"));
            same("WRITE old/file", until("WRITE old/file", deep));

            files.write("/w/x/y/z", text("4"));
            same(true, until("WRITE x/y/z", deep).startsWith("CREATE x, CREATE x/y, "));
            files.move("/w/x", "/w/moved");
            until("WRITE moved/y/z", deep);
            files.remove("/w/moved/y/z");
            same("REMOVE moved/y/z", until("REMOVE moved/y/z", deep));

            until("CREATE moved", flat);
            CompletableFuture<Optional<FileWatch.Event>> blocked = CompletableFuture.supplyAsync(flat::next);
            flat.close();
            same(Optional.empty(), blocked.get());
            files.remove("/w");
            while (deep.next().isPresent()) {
                // It ends with its directory.
            }
        }
        try (FileWatch ofTheImage = files.watch("/bin", false)) {
            sh(vm, "echo more >> /bin/plain");
            until("WRITE plain", ofTheImage);
        }
    }

    /** The VM has no capabilities. */
    public static void powerlessRoot(Vm vm) throws Exception {
        vm.files("ada").write("/tmp/hers", text(""));
        refused(FORBIDDEN, () -> vm.files("root").write("/tmp/hers", text("")));
    }

    public static void withoutTools(Vm vm) throws Exception {
        ContainerFiles files = vm.files("");
        for (String path : List.of("/bin", "/etc/passwd", "/etc/group")) {
            files.remove(path);
        }
        same("0", files.write("/alone", text("still")).owner());
        same("still", read(files, "/alone"));
    }

    public static void stopped(Vm vm) throws Exception {
        refused(CONFLICT, () -> vm.files("").stat("/"));
    }

    private static InputStream text(String text) {
        return new ByteArrayInputStream(text.getBytes(UTF_8));
    }

    private static String read(ContainerFiles files, String path) throws IOException {
        ByteArrayOutputStream content = new ByteArrayOutputStream();
        files.read(path, content);
        return content.toString(UTF_8);
    }

    private static String names(ContainerFiles files, String directory, int depth) {
        return String.join(
                " ",
                files.list(directory, depth).stream()
                        .map(entry -> entry.path().substring(directory.length() + 1))
                        .toList());
    }

    /** A change that comes twice in a row is given once. */
    private static String until(String last, FileWatch watch) {
        List<String> seen = new ArrayList<>();
        while (!seen.contains(last)) {
            FileWatch.Event event = watch.next().orElseThrow();
            String change = event.kind() + " " + event.name();
            if (seen.isEmpty() || !seen.getLast().equals(change)) {
                seen.add(change);
            }
        }
        return String.join(", ", seen);
    }

    /** Fails after some pieces: with an IOException, or else with an unchecked one. */
    private static InputStream breaking(boolean checked) {
        return new SequenceInputStream(new ByteArrayInputStream(new byte[3 * PIECE_BYTES]), new Broken(checked));
    }

    private static final class Broken extends InputStream {
        private final boolean checked;

        Broken(boolean checked) {
            this.checked = checked;
        }

        @Override
        public int read() throws IOException {
            return read(new byte[1], 0, 1);
        }

        @Override
        public int read(byte[] bytes, int start, int length) throws IOException {
            if (checked) {
                throw new IOException("broken");
            }
            throw new IllegalStateException();
        }
    }
}
