package dev.ramet.volume.fuse.internal.view;

import dev.ramet.fuzz.Scratch;
import dev.ramet.fuzz.Target;
import dev.ramet.linux.FileStatus;
import dev.ramet.support.Struct;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

public final class CaptureTargets {
    private CaptureTargets() {}

    /** The input serves as the index and as its one pack. */
    public static List<Target> all() {
        Inode inode = new Inode(Metadata.fresh(1, 2, FileStatus.FOLDER, new FileStatus.Time(0, 0)));
        inode.attributes.put("user.a", new byte[2]);
        inode.names.put(inode.names.childFor("name", inode.metadata));
        inode.extents.append(new Extents.Extent(8, new Extents.Place(0, 0, 16)));
        Struct packed = inode.writeTo(new Struct());
        Struct index = new Struct()
                .u32(Tree.MAGIC)
                .u32(Tree.VERSION)
                .u64(3)
                .u64(1)
                .u32(1)
                .u64(Tree.TOP);
        new Extents.Place(0, 76, packed.size()).writeTo(index).u64(0).u64(packed.size());
        return List.of(Target.ofBytes(
                        "captured-shares",
                        CaptureTargets::read,
                        index.then(packed).toBytes())
                .refusingWith(IOException.class));
    }

    private static void read(byte[] input) throws IOException {
        Path folder = Scratch.folder();
        Files.createLink(folder.resolve(Packs.nameOf(0)), Files.write(folder.resolve(Tree.FILE), input));
        try (Tree tree = new Tree(folder);
                Packs packs = new Packs(folder)) {
            Inode inode = packs.inode(tree.find(Tree.TOP).orElseThrow(IOException::new));
            packs.fill(new byte[4096], 4, inode.extents);
        }
    }
}
