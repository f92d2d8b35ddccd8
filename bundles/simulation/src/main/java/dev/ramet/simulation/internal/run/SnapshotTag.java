package dev.ramet.simulation.internal.run;

import dev.ramet.api.group.GroupSnapshotInfo;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.group.Groups;
import dev.ramet.simulation.internal.file.SimFile;
import dev.ramet.support.Digests;
import dev.ramet.support.RawText;
import java.util.List;

/** The tag of a prepared snapshot. It follows from the content, on any host. */
public record SnapshotTag(String stem, String tag) {
    private static final int DIGITS = 12;

    /** The kind begins the tag. The text is what shapes the snapshot beyond the group and the set-up. */
    public static SnapshotTag of(String kind, GroupSpec system, String text, SimFile file, Harness harness) {
        String name = system.name().replaceAll("[^a-zA-Z0-9_-]", "-");
        String stem = kind + "-" + name.substring(0, Math.min(name.length(), 30)) + "-";
        String digest =
                Digests.of(RawText.encode(harness.groups().digest(system, harness.caller()) + file.setupText() + text));
        return new SnapshotTag(stem, stem + Digests.hex(digest).substring(0, DIGITS));
    }

    /** This tag too, and those of earlier forms of the same project. */
    public List<String> siblings(Groups groups) {
        return groups.snapshots().stream()
                .map(GroupSnapshotInfo::name)
                .filter(other -> other.matches(stem + "[0-9a-f]{" + DIGITS + "}"))
                .toList();
    }
}
