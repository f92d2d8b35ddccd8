package dev.ramet.image.store.internal;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.api.RametException;
import dev.ramet.api.image.Image;
import dev.ramet.oci.tar.FileType;
import dev.ramet.oci.tar.Metadata;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MergeTest extends StoreFixture {
    @Test
    void keepsAllMetadata() throws IOException {
        Map<String, String> xattrs = Map.of(
                "security.capability",
                "\1\0\0\2\0\377" + "\0".repeat(14),
                "user.binary",
                "a\0\n=\376",
                "user.hex",
                "0x41",
                "trusted.note",
                "n");
        Map<String, Metadata> given = Map.of(
                "file",
                        new Metadata(
                                FileType.FILE, 07777, 4_000_000_000L, 3_000_000, 4_000_000_000L, 0, "", 0, 0, xattrs),
                "folder", new Metadata(FileType.FOLDER, 02000, 1, 2, 3, 0, "", 0, 0, Map.of("user.a", "b")),
                "link",
                        new Metadata(
                                FileType.SYMLINK, 0777, 4, 5, 6, 0, "a//./../\377" + "x".repeat(4000), 0, 0, Map.of()),
                "char", new Metadata(FileType.CHARACTER_DEVICE, 0600, 0, 0, 0, 0, "", 300, 70_000, Map.of()),
                "block", new Metadata(FileType.BLOCK_DEVICE, 0660, 0, 6, 0, 0, "", 8, 1, Map.of()),
                "fifo", new Metadata(FileType.FIFO, 0, 7, 7, 0, 0, "", 0, 0, Map.of()));
        TestLayer layer = new TestLayer();
        for (String path : given.keySet()) {
            layer.add(path, given.get(path), "");
        }
        assertEquals(given, merge(layer).metadata);
    }

    @Test
    void keepsTheRootsModeAndOwnerInAnAlignedReadOnlyFile() throws IOException {
        Metadata root = new Metadata(FileType.FOLDER, 01751, 3_000_000_000L, 8, 0, 0, "", 0, 0, Map.of());
        Image image =
                store.resolve(layout(new TestLayer().add("./", root, ""), new TestLayer().file("a", "a")), caller);

        String listing = shell("unsquashfs -lln " + image.fileSystem())
                .lines()
                .findFirst()
                .orElseThrow();
        assertTrue(listing.matches("drwxr-x--t (3000000000|-1294967296)/8 .*"), listing);
        assertEquals(0, image.bytes() % 4096);
        assertEquals(Set.of(PosixFilePermission.OWNER_READ), Files.getPosixFilePermissions(image.fileSystem()));
    }

    @Test
    void anInodeMayCrossTheEndOfABlock() throws IOException {
        // A link's inode holds its target, so these lengths move the last inodes across the end of a table block.
        for (int length = 4050; length < 4095; length += 3) {
            String target = "x".repeat(length);
            assertEquals(
                    Map.of("a", "->" + target, "b", "->" + "y".repeat(4000)),
                    merge(new TestLayer().symlink("a", target).symlink("b", "y".repeat(4000))).summary);
        }
    }

    /** The link's inode is far from its neighbours', in place and in number. */
    @Test
    void takesAHugeFolderOfEqualSizes() throws IOException {
        TestLayer layer = new TestLayer().file("first", "early");
        for (int number = 0; number < 40_000; number++) {
            layer.file("d/" + number, "%05d".formatted(number));
        }
        Path image = store.resolve(layout(layer.hardLink("d/39998.link", "first")), caller)
                .fileSystem();
        assertEquals("40004", shell("unsquashfs -l " + image + " | wc -l"));
        assertEquals(
                "0000025000early39999",
                shell("for name in 0 25000 39998.link 39999; do unsquashfs -cat " + image + " d/$name; done"));
    }

    @Test
    void refusesMoreOwnersThanTheFormatHolds() throws IOException {
        TestLayer layer = new TestLayer();
        for (int number = 0; number < 32_768; number++) {
            layer.add(
                    "" + number,
                    new Metadata(FileType.FIFO, 0, 2L * number, 2L * number + 1, 0, 0, "", 0, 0, Map.of()),
                    "");
        }
        assertRefused(layout(layer), "more than 65535 different owners");
    }

    @Test
    void keepsAnyName() throws IOException {
        List<String> names = List.of(
                "caf\351",
                "\377".repeat(255),
                "a\nb",
                "\n".repeat(120),
                "back\\slash",
                "..a",
                "...",
                " ",
                "-x",
                "*",
                "x".repeat(100));
        TestLayer layer = new TestLayer();
        Map<String, String> expected = new TreeMap<>();
        for (String name : names) {
            layer.file(name, name);
            expected.put(name, name);
        }
        assertEquals(expected, merge(layer).summary);
    }

    @Test
    void takesTheDeepestPathThatLinuxAllows() throws IOException {
        String deepest = "d/".repeat(2047) + "f";
        assertRefused(layout(new TestLayer().file(deepest + "f", "")), "longer than Linux allows");
        Image image = store.resolve(layout(new TestLayer().file(deepest, "deep")), caller);
        assertEquals("deep", shell("unsquashfs -cat " + image.fileSystem() + " " + deepest));
    }

    @Test
    void storesHolesAsHoles() throws IOException {
        shell("truncate -s 64M sparse; echo end >> sparse; tar -cSf layer.tar sparse");
        List<byte[]> layers = List.of(Files.readAllBytes(folder.resolve("layer.tar")));
        Image image = store.resolve(layout(configuration(layers), layers), caller);

        assertEquals("same", shell("unsquashfs -cat " + image.fileSystem() + " sparse | cmp - sparse; echo same"));
        assertTrue(image.bytes() < 1 << 20);
    }

    @Test
    void imagesShareTheirLargeLayersAndEachOutlivesTheOther() throws IOException {
        TestLayer base = new TestLayer().file("base", "b".repeat(5 << 20)).file("gone", "soon");
        Image first = store.resolve(layout(base, new TestLayer().file("own", "1")), caller);
        Image second =
                store.resolve(layout(base, new TestLayer().file("own", "2").file(".wh.gone", "")), caller);

        assertTrue(Files.isSameFile(first.fileSystem(), second.fileSystem()));
        assertEquals(first.bytes() + 4096, store.diskBytes(store.list()));
        store.remove(first.id());
        assertEquals(Map.of("base", "b".repeat(5 << 20), "own", "2"), new Contents(store.get(second.id())).summary);
    }

    @Test
    void aHardLinkToAStoredFileMakesOneTier() throws IOException {
        TestLayer base = new TestLayer().file("base", "b".repeat(5 << 20));
        store.resolve(layout(base), caller);
        Image linking = store.resolve(layout(base, new TestLayer().hardLink("link", "base")), caller);

        assertEquals(List.of(), linking.upperTiers());
        assertEquals("base", new Contents(linking).firstName.get("link"));
    }

    @Test
    void aHardLinkOutlivesItsFirstName() throws IOException {
        Contents contents = merge(
                new TestLayer()
                        .file("a", "old")
                        .hardLink("b", "a")
                        .file("c", "kept")
                        .hardLink("d", "./c"),
                new TestLayer().hardLink("e", "/a").file("a", "new").file(".wh.c", ""));
        assertEquals(Map.of("a", "new", "b", "old", "d", "kept", "e", "old"), contents.summary);
        assertEquals("b", contents.firstName.get("e"));
    }

    @Test
    void writesThroughLinkedFoldersButNeverOutside() throws IOException {
        assertEquals(
                Map.of(
                        "lib",
                        "->usr/lib",
                        "usr",
                        "/755",
                        "usr/lib",
                        "/755",
                        "usr/lib/new",
                        "1",
                        "usr/up",
                        "->../../..",
                        "usr/abs",
                        "->/lib",
                        "usr/lib/abs",
                        "2",
                        "top",
                        "3",
                        "dots",
                        "4",
                        "rooted",
                        "5"),
                merge(
                                new TestLayer()
                                        .file("usr/lib/old", "")
                                        .symlink("lib", "usr/lib")
                                        .symlink("usr/up", "../../..")
                                        .symlink("usr/abs", "/lib"),
                                new TestLayer()
                                        .file("lib/new", "1")
                                        .file("lib/.wh.old", "")
                                        .file("usr/abs/abs", "2")
                                        .file("usr/up/top", "3")
                                        .file("../../dots", "4")
                                        .file("/rooted", "5"))
                        .summary);
    }

    @Test
    void anOpaqueFolderThatReplacesALinkLeavesItsTargetAlone() throws IOException {
        assertEquals(
                Map.of("lib", "/700", "usr", "/755", "usr/a", "a"),
                merge(
                                new TestLayer().file("usr/a", "a").symlink("lib", "usr"),
                                new TestLayer().folder("lib", 0700).file("lib/.wh..wh..opq", ""))
                        .summary);
    }

    @Test
    void leavesOutWhatTheGuestCannotUse() throws IOException {
        Map<String, String> xattrs =
                Map.of("system.posix_acl_access", "x", "trusted.overlay.opaque", "y", "user.kept", "z");
        List<String> reports = new ArrayList<>();
        Image image = store.resolve(
                layout(new TestLayer().add("d", new Metadata(FileType.FOLDER, 0755, 0, 0, 0, 0, "", 0, 0, xattrs), "")),
                callerReporting(reports::add));

        assertEquals(
                Map.of("user.kept", "z"), new Contents(image).metadata.get("d").xattrs());
        assertTrue(reports.stream().anyMatch(line -> line.contains("access control lists")));
    }

    @Test
    void nobodyGainsByTheLossOfAnAccessList() throws IOException {
        // Only user 1000 may use the first. All but that user may read the second. The third lets a group read too.
        TestLayer layer = new TestLayer()
                .add("granted", folderWithList(0770, "02000700e8030000", "04000000ffffffff"), "")
                .add("denied", folderWithList(0755, "02000000e8030000", "04000500ffffffff"), "")
                .add("journal", folderWithList(02755, "04000500ffffffff", "0800050004000000"), "");

        assertEquals(Map.of("granted", "/700", "denied", "/700", "journal", "/2755"), merge(layer).summary);
    }

    private static Metadata folderWithList(int mode, String... entries) {
        byte[] list = HexFormat.of().parseHex("02000000" + String.join("", entries));
        return new Metadata(
                FileType.FOLDER,
                mode,
                0,
                0,
                0,
                0,
                "",
                0,
                0,
                Map.of("system.posix_acl_access", new String(list, StandardCharsets.ISO_8859_1)));
    }

    @Test
    void anImageMayBeEmpty() throws IOException {
        assertEquals(Map.of(), merge().summary);
        List<byte[]> layers = List.of(new byte[0], new byte[1024]);
        assertEquals(Map.of(), new Contents(store.resolve(layout(configuration(layers), layers), caller)).summary);
    }

    @Test
    void refusesEntriesThatMeanNothing() throws IOException {
        assertRefused(layout(new TestLayer().hardLink("a", "missing")), "a: it is a hard link to missing");
        assertRefused(layout(new TestLayer().folder("d", 0755).hardLink("a", "d")), "which is no file");
        assertRefused(layout(new TestLayer().symlink("a", "a").file("a/b", "")), "loop of symbolic links");
        assertRefused(layout(new TestLayer().file("..", "")), "the root must be a folder");
        assertRefused(layout(new TestLayer().file("x".repeat(256), "")), "longer than Linux allows");
    }

    /** The digests are right, so every change reaches the merge. */
    @Test
    void aDamagedLayerIsMergedOrRefusedAndLeavesNothing() throws IOException {
        byte[] whole = new TestLayer()
                .folder("a", 0755)
                .file("a/" + "n".repeat(150), "text")
                .symlink("b", "a")
                .file("b/.wh.c", "")
                .hardLink("d", "a/" + "n".repeat(150))
                .file("a/.wh..wh..opq", "")
                .bytes();
        Random random = new Random(5);
        int merged = 0;
        for (int round = 0; round < 150; round++) {
            byte[] bytes = whole.clone();
            int block = 512 * random.nextInt(bytes.length / 512 - 2);
            boolean isHeader = bytes[block + 257] == 'u';
            for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
                bytes[
                                block
                                        + List.of(0, 1, 2, 100, 124, 134, 156, 157, 158, 329, 345)
                                                .get(random.nextInt(11))] =
                        (byte) "./01257xLSg\0\377".charAt(random.nextInt(13));
            }
            if (isHeader) {
                Arrays.fill(bytes, block + 148, block + 156, (byte) ' ');
                int sum = IntStream.range(block, block + 512)
                        .map(at -> bytes[at] & 0xFF)
                        .sum();
                System.arraycopy("%06o\0".formatted(sum).getBytes(UTF_8), 0, bytes, block + 148, 7);
            }
            try {
                store.remove(store.resolve(layout(configuration(List.of(whole, bytes)), List.of(whole, bytes)), caller)
                        .id());
                merged++;
            } catch (RametException e) {
                assertTrue(e.getMessage().contains("layer 2"), e::getMessage);
            }
            assertNothingLeft();
        }
        assertTrue(merged > 15 && merged < 135, merged + " were merged");
    }
}
