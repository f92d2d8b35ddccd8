package dev.ramet.volume.fuse.internal;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotEquals;

import dev.ramet.api.volume.Mount;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.fuzz.Fake;
import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.linux.SystemError;
import dev.ramet.support.Folders;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Optional;

public final class FuseTargets {
    private static final Watches WATCHES = new Watches();
    private static final int MAX_REQUESTS = 64;

    private FuseTargets() {}

    public static List<Target> all() {
        Struct create = request(
                Opcode.CREATE, 1, new Struct().u32(2).u32(0100644).u64(0).text("a"));
        Struct handle = new Struct().u64(1);
        return List.of(Target.ofBytes(
                "fuse-requests",
                FuseTargets::serve,
                new Struct()
                        .then(create)
                        .then(request(
                                Opcode.WRITE,
                                2,
                                new Struct()
                                        .then(handle)
                                        .u64(0)
                                        .u32(2)
                                        .zeros(20)
                                        .text("x")))
                        .then(request(
                                Opcode.READ,
                                2,
                                new Struct().then(handle).u64(0).u32(9).zeros(20)))
                        .then(request(
                                Opcode.LSEEK,
                                2,
                                new Struct().then(handle).u64(0).u64(3)))
                        .then(request(
                                Opcode.SETLK,
                                2,
                                new Struct()
                                        .then(handle)
                                        .u64(7)
                                        .u64(0)
                                        .u64(9)
                                        .u64(1)
                                        .u64(0)))
                        .then(request(Opcode.SETATTR, 2, new Struct().u32(0x3f).zeros(84)))
                        .then(request(
                                Opcode.SETXATTR,
                                2,
                                new Struct().u32(2).u32(0).text("user.a").text("b")))
                        .then(request(Opcode.GETXATTR, 2, new Struct().u64(9).text("user.a")))
                        .then(request(
                                Opcode.RELEASE, 2, new Struct().then(handle).zeros(16)))
                        .toBytes(),
                new Struct()
                        .then(create)
                        .then(request(Opcode.MKDIR, 1, new Struct().u64(0755).text("b")))
                        .then(request(Opcode.LINK, 3, new Struct().u64(2).text("c")))
                        .then(request(Opcode.SYMLINK, 1, new Struct().text("d").text("..")))
                        .then(request(
                                Opcode.RENAME, 1, new Struct().u64(3).text("a").text("e")))
                        .then(request(
                                Opcode.READDIRPLUS,
                                3,
                                new Struct().zeros(16).u32(4096).zeros(20)))
                        .then(request(Opcode.UNLINK, 3, new Struct().text("c")))
                        .then(request(
                                Opcode.BATCH_FORGET,
                                1,
                                new Struct().u64(1).u64(3).u64(1)))
                        .toBytes()));
    }

    /** A byte each for the opcode, the node and the length of the body, which follows. */
    private static Struct request(Opcode opcode, int node, Struct body) {
        return new Struct().u8(opcode.code).u8(node).u8(body.size()).then(body);
    }

    private static void serve(byte[] input) throws IOException {
        Path top = Scratch.folder();
        Path shared = Files.createDirectory(top.resolve("shared"));
        Path state = Files.createDirectory(top.resolve("state"));
        ShareLink link = Fake.of(ShareLink.class, Map.of("send", FuseTargets::check));
        ShareSite site = Fake.of(
                ShareSite.class,
                Map.of(
                        "mount", _ -> new Mount(shared.toString(), "/s", false, false, false),
                        "folder", _ -> state,
                        "link", _ -> link,
                        "number", _ -> 0,
                        "view", _ -> Optional.empty(),
                        "isExclusive", _ -> false,
                        "lockSocket", _ -> state.resolve("no keeper")));
        try (Server server = new Server(site, HostBacking.open(shared, state, Owners.forThisProcess(), WATCHES))) {
            ByteBuffer in = ByteBuffer.wrap(input);
            for (int unique = 1; unique <= MAX_REQUESTS && in.remaining() >= 3; unique++) {
                int opcode = in.get();
                Struct header = new Struct()
                        .u32(0)
                        .u32(opcode)
                        .u64(unique)
                        .u64(in.get())
                        .zeros(16);
                byte[] body = new byte[Math.min(in.get() & 0xff, in.remaining())];
                in.get(body);
                // It would fill the real disk.
                if (opcode != Opcode.FALLOCATE.code) {
                    server.handle(header.bytes(body).toBytes());
                    server.catchUp();
                }
            }
        }
        assertEquals(2, Folders.list(top).size());
    }

    /** The server answers EIO for an exception that it did not expect. */
    private static Object check(Object[] sent) {
        if (sent[0] == ShareLink.Message.ANSWER) {
            assertNotEquals(
                    -SystemError.EIO,
                    ByteBuffer.wrap((byte[]) sent[1])
                            .order(ByteOrder.LITTLE_ENDIAN)
                            .getInt(4));
        }
        return sent;
    }
}
