package dev.ramet.volume.fuse.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertNotEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.linux.FileStatus;
import dev.ramet.linux.OpenFile;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Folders;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ServerTest {
    private static final long ROOT = Nodes.ROOT;

    @TempDir
    Path top;

    private Path shared;
    private Path outside;

    @BeforeEach
    void makeFolders() throws IOException {
        shared = Files.createDirectory(top.resolve("shared"));
        outside = Files.createDirectory(top.resolve("outside"));
        Files.writeString(outside.resolve("secret"), "secret");
        Files.writeString(shared.resolve("file"), "content");
        Files.createSymbolicLink(shared.resolve("to-folder"), outside);
        Files.createSymbolicLink(shared.resolve("to-file"), outside.resolve("secret"));
    }

    @Test
    void noNameOrLinkLeadsOutside() throws IOException {
        Map<String, String> before = describe(outside);
        try (ForgedGuest guest = guest(false)) {
            for (String name : List.of("..", ".", "", "../outside", "/etc", "to-folder/secret")) {
                assertEquals(SystemError.EINVAL, guest.lookup(ROOT, name).error(), name);
                assertEquals(SystemError.EINVAL, guest.create(ROOT, name, 0644).error(), name);
            }
            long toFolder = guest.lookup(ROOT, "to-folder").id();
            long toFile = guest.lookup(ROOT, "to-file").id();
            assertEquals(SystemError.ENOTDIR, guest.lookup(toFolder, "secret").error());
            assertEquals(
                    SystemError.ENOTDIR, guest.create(toFolder, "new", 0644).error());
            assertEquals(SystemError.EINVAL, guest.open(toFile, OpenFile.READ).error());
            assertNotEquals(0, guest.create(ROOT, "to-file", 0644).error());
            // Mode, owner, size and times; then an attribute, and a hard link.
            List.of(1, 6, 8, 48).forEach(given -> guest.setAttributes(toFile, given, 0777, 1234));
            guest.ask(Opcode.SETXATTR, toFile, new Struct().u64(0).text("user.x"));
            guest.ask(Opcode.LINK, ROOT, new Struct().u64(toFile).text("second"));
            assertTrue(Files.isSymbolicLink(shared.resolve("second")));
        }
        assertEquals(before, describe(outside));
    }

    @Test
    void aFolderThatWasSwappedForALinkOrMovedOutIsNoWayOut() throws IOException {
        Files.createDirectory(shared.resolve("folder"));
        try (ForgedGuest guest = guest(false)) {
            long folder = guest.lookup(ROOT, "folder").id();
            Files.move(shared.resolve("folder"), outside.resolve("moved"));
            Files.createSymbolicLink(shared.resolve("folder"), outside.resolve("moved"));
            Files.createFile(outside.resolve("moved/secret"));
            assertEquals(SystemError.ESTALE, guest.lookup(folder, "secret").error());
            assertEquals(SystemError.ESTALE, guest.create(folder, "new", 0644).error());
        }
    }

    @Test
    void aSingleFileGivesNoWayToItsNeighbours() throws IOException {
        try (ForgedGuest guest =
                new ForgedGuest(shared.resolve("file"), top.resolve("state"), false, Owners.forThisProcess())) {
            assertEquals(SystemError.ENOTDIR, guest.lookup(ROOT, "to-file").error());
            assertEquals(SystemError.ESTALE, guest.lookup(0, "to-file").error());
            Files.delete(shared.resolve("file"));
            Files.createSymbolicLink(shared.resolve("file"), outside.resolve("secret"));
            assertEquals(SystemError.ESTALE, guest.open(ROOT, OpenFile.READ).error());
        }
    }

    @Test
    void nothingBecomesOrStaysPrivileged() throws IOException {
        Files.setAttribute(shared.resolve("file"), "unix:mode", 06755);
        try (ForgedGuest guest = guest(false)) {
            long file = guest.lookup(ROOT, "file").id();
            assertEquals(SystemError.EPERM, guest.create(ROOT, "new", 04755).error());
            assertEquals(
                    SystemError.EPERM, guest.setAttributes(file, 1, 02777, 0).error());
            assertEquals(
                    SystemError.EPERM,
                    guest.ask(Opcode.LINK, ROOT, new Struct().u64(file).text("new"))
                            .error());
            for (int mode : List.of(FileStatus.CHARACTER_DEVICE, FileStatus.BLOCK_DEVICE, 04755)) {
                assertEquals(
                        SystemError.EPERM,
                        guest.ask(
                                        Opcode.MKNOD,
                                        ROOT,
                                        new Struct().u32(mode).zeros(12).text("new"))
                                .error());
            }
            assertEquals(
                    SystemError.EINVAL,
                    guest.ask(
                                    Opcode.RENAME2,
                                    ROOT,
                                    new Struct().u64(ROOT).u64(4).text("file").text("new"))
                            .error());
            assertEquals(
                    SystemError.EOPNOTSUPP,
                    guest.ask(Opcode.SETXATTR, file, new Struct().u64(0).text("security.capability"))
                            .error());
            assertEquals(
                    0,
                    guest.write(file, guest.open(file, OpenFile.WRITE).id(), 0, "x")
                            .error());
        }
        assertFalse(Files.exists(shared.resolve("new")));
        assertEquals(FileStatus.REGULAR | 0755, Files.getAttribute(shared.resolve("file"), "unix:mode"));
    }

    @Test
    void aRepeatedRequestIsCarriedOutOnceAlsoByTheNextServer() throws IOException {
        try (ForgedGuest guest = guest(false)) {
            long file = guest.lookup(ROOT, "file").id();
            guest.write(file, guest.open(file, OpenFile.WRITE).id(), 02000, " more");
            assertEquals(0, guest.repeat().error());
            guest.replaceServer();
            assertEquals(0, guest.repeat().error());
            assertEquals("content more", Files.readString(shared.resolve("file")));
            long made = guest.create(ROOT, "new", 0644).id();
            guest.replaceServer();
            assertEquals(made, guest.repeat().id());
        }
    }

    @Test
    void aFileThatTheHostDeletesStaysOpenForTheNextServerAndLeavesNothing() throws IOException {
        try (ForgedGuest guest = guest(true)) {
            long file = guest.lookup(ROOT, "file").id();
            long handle = guest.open(file, OpenFile.READ).id();
            Files.delete(shared.resolve("file"));
            guest.ask(Opcode.FLUSH, file, new Struct().zeros(24));
            guest.replaceServer();
            assertEquals(
                    "content",
                    UTF_8.decode(guest.ask(
                                            Opcode.READ,
                                            file,
                                            new Struct().u64(handle).u64(0).u32(99))
                                    .body())
                            .toString());
            guest.ask(Opcode.RELEASE, file, new Struct().u64(handle));
            assertEquals(List.of(guest.folder().resolve("journal")), Folders.list(guest.folder()));
        }
    }

    @Test
    void anOrdinaryUsersServerNotesOwnersAndKeepsItsOwnAccess() throws IOException {
        Path file = shared.resolve("file");
        Object user = Files.getAttribute(file, "unix:uid");
        Owners owners = new Owners.InAttribute((Integer) user, (Integer) Files.getAttribute(file, "unix:gid"));
        try (ForgedGuest guest = new ForgedGuest(shared, top.resolve("state"), false, owners)) {
            ByteBuffer attributes = guest.setAttributes(
                            guest.lookup(ROOT, "file").id(), 7, 0044, 999)
                    .body();
            assertEquals(
                    List.of(FileStatus.REGULAR | 0044, 999, 999),
                    List.of(attributes.getInt(76), attributes.getInt(84), attributes.getInt(88)));
        }
        assertEquals(
                Map.of("uid", user, "mode", FileStatus.REGULAR | 0644), Files.readAttributes(file, "unix:uid,mode"));
    }

    /** The fields are drawn from values that mean something, so that most requests get past their first check. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void randomRequestsChangeNothingThatTheyMayNot(boolean readOnly) throws IOException {
        Map<String, String> before = describe(readOnly ? shared : outside);
        Random random = new Random(7);
        List<String> names = List.of("file", "to-file", "to-folder", "a", "b", "..", "../outside/secret", "user.x");
        List<Opcode> opcodes = List.of(Opcode.values());
        Set<Opcode> served = EnumSet.noneOf(Opcode.class);
        try (ForgedGuest guest = guest(readOnly)) {
            List<Long> numbers = new ArrayList<>(List.of(0L, 0L, 0L, 1L, 1L, 2L, 8L, -1L, 0755L, 4096L));
            for (int round = 0; round < 20_000; round++) {
                Opcode opcode = opcodes.get(random.nextInt(opcodes.size()));
                Struct body = new Struct();
                for (int fields = List.of(0, 1, 2, 11).get(random.nextInt(4)); fields > 0; fields--) {
                    body.u64(numbers.get(random.nextInt(random.nextBoolean() ? 10 : numbers.size())));
                }
                for (int texts = random.nextInt(3); texts > 0; texts--) {
                    body.text(names.get(random.nextInt(names.size())));
                }
                ForgedGuest.Reply reply = guest.ask(
                        opcode, random.nextBoolean() ? ROOT : numbers.get(random.nextInt(numbers.size())), body);
                if (reply != null && reply.error() == 0) {
                    served.add(opcode);
                    if (opcode == Opcode.LOOKUP || opcode == Opcode.OPEN || opcode == Opcode.CREATE) {
                        numbers.add(reply.id());
                    }
                }
            }
        }
        assertTrue(
                served.containsAll(
                        readOnly
                                ? Set.of(Opcode.OPEN, Opcode.READDIR)
                                : Set.of(Opcode.MKDIR, Opcode.RENAME2, Opcode.WRITE)),
                served::toString);
        assertEquals(before, describe(readOnly ? shared : outside));
    }

    private ForgedGuest guest(boolean readOnly) throws IOException {
        return new ForgedGuest(shared, top.resolve("state"), readOnly, Owners.forThisProcess());
    }

    private static Map<String, String> describe(Path folder) throws IOException {
        Map<String, String> files = new TreeMap<>();
        for (Path file :
                Stream.concat(Stream.of(folder), Folders.list(folder).stream()).toList()) {
            files.put(
                    file.toString(),
                    new TreeMap<>(Files.readAttributes(
                                    file, "unix:mode,uid,size,nlink,ctime", LinkOption.NOFOLLOW_LINKS))
                            .toString());
        }
        return files;
    }
}
