package dev.ramet.topology.internal;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.snapshot.ExportOptions;
import dev.ramet.api.snapshot.ImportOptions;
import dev.ramet.support.BoundedCopy;
import dev.ramet.support.Folders;
import dev.ramet.support.Undo;
import dev.ramet.support.service.Envelopes;
import dev.ramet.support.service.MemberImports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.zip.CRC32;
import java.util.zip.CheckedInputStream;
import java.util.zip.Deflater;
import java.util.zip.ZipEntry;
import java.util.zip.ZipException;
import java.util.zip.ZipFile;
import java.util.zip.ZipOutputStream;
import org.jspecify.annotations.Nullable;

/** A group's snapshot as one file: a zip of its record and of each part's own archive, named by its place; or of an exact machine's. */
record Archives(GroupSnapshots cuts, Envelopes envelopes, MemberImports members, Path scratch) {
    private static final String EXACT = "exact";
    static final String MEDIA_TYPE = "application/vnd.ramet.group.v1+zip";
    private static final String RECORD = "group.json";
    private static final long MAX_RECORD_BYTES = 1 << 20;

    Path newFolder(Undo cleanUp) throws IOException {
        return Folders.temporary(scratch, "", cleanUp);
    }

    void write(String tag, Path file, ExportOptions options, Caller caller) {
        CutRecord cut = cuts.machines().has(tag) ? null : cuts.get(tag);
        try (Undo cleanUp = new Undo()) {
            Path part = newFolder(cleanUp).resolve("part");
            envelopes.write(file, options, caller, out -> {
                try (ZipOutputStream zip = new ZipOutputStream(out)) {
                    zip.setLevel(Deflater.NO_COMPRESSION);
                    if (cut == null) {
                        cuts.machines().exportTo(tag, part, caller);
                        add(zip, EXACT, part);
                    } else {
                        addCut(zip, cut, part, caller);
                    }
                }
            });
        } catch (IOException e) {
            throw RametException.cannot("export the group snapshot " + tag, e);
        }
    }

    private void addCut(ZipOutputStream zip, CutRecord cut, Path part, Caller caller) throws IOException {
        CutRecord.FORMAT.writeVolatile(part, cut);
        add(zip, RECORD, part);
        for (int index = 0; index < cut.parts().size(); index++) {
            cuts.snapshots().exportTo(cut.parts().get(index), part, caller);
            add(zip, "" + index, part);
        }
    }

    GroupSnapshotInfo read(Path file, String shownAs, @Nullable String tag, ImportOptions options, Caller caller) {
        try (Undo cleanUp = new Undo()) {
            return unpack(envelopes.open(file, newFolder(cleanUp), options, caller), shownAs, tag, caller);
        } catch (IOException e) {
            throw RametException.cannot("import " + shownAs, e);
        }
    }

    private GroupSnapshotInfo unpack(Path file, String shownAs, @Nullable String tag, Caller caller) {
        try (Undo cleanUp = new Undo();
                ZipFile zip = new ZipFile(file.toFile())) {
            Path part = newFolder(cleanUp).resolve(RECORD);
            if (zip.getEntry(EXACT) != null) {
                Optional.ofNullable(tag).ifPresent(cuts::requireFree);
                return cuts.machines()
                        .importFrom(extract(zip, EXACT, part, Files.size(file)), tag, caller)
                        .info();
            }
            CutRecord sent = CutRecord.FORMAT.read(extract(zip, RECORD, part, MAX_RECORD_BYTES));
            CutRecord cut = CutRecord.begin(tag == null ? sent.name() : tag, sent.group(), sent.layout());
            return cuts.describe(cuts.add(cut, () -> {
                for (int index = 0; index < cut.parts().size(); index++) {
                    try {
                        Path archive = extract(
                                zip, "" + index, part.resolveSibling(cut.parts().get(index)), Files.size(file));
                        members.importMember(archive, cut.parts().get(index), caller);
                        Files.delete(archive);
                    } catch (IOException e) {
                        throw RametException.cannot("import " + shownAs, e);
                    }
                }
            }));
        } catch (ZipException e) {
            throw new RametException(
                    RametException.Kind.INVALID,
                    "cannot import " + shownAs + ": it is damaged, or no group's snapshot",
                    e);
        } catch (IOException e) {
            throw RametException.cannot("import " + shownAs, e);
        }
    }

    private static void add(ZipOutputStream zip, String name, Path content) throws IOException {
        zip.putNextEntry(new ZipEntry(name));
        Files.copy(content, zip);
    }

    private static Path extract(ZipFile zip, String name, Path target, long limit) throws IOException {
        ZipEntry entry = zip.getEntry(name);
        if (entry == null) {
            throw new ZipException("a part is missing");
        }
        try (CheckedInputStream in = new CheckedInputStream(zip.getInputStream(entry), new CRC32())) {
            BoundedCopy.toFile(in, target, limit, () -> new ZipException("a part is larger than it can be"));
            // ZipFile itself does not look at it, and the record has no digest of its own.
            if (in.getChecksum().getValue() != entry.getCrc()) {
                throw new ZipException("a part does not match its checksum");
            }
        }
        return target;
    }
}
