package dev.ramet.core.internal.model;

import dev.ramet.api.image.Image;
import dev.ramet.linux.SparseFiles;
import dev.ramet.support.Folders;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The image of a VM or a snapshot, as it lies in its folder. The lowest tier is the guest's first drive. An image of several tiers has
 * as many further drives as the largest could need, so that one cached boot serves all of them; those left over are blank.
 */
public record ImageFiles(Path folder) {
    public static final String LOWEST = "image.squashfs";

    private static final List<String> UPPER = IntStream.range(1, Image.MAX_TIERS)
            .mapToObj(tier -> "image-" + tier + ".squashfs")
            .toList();

    /** One sector, which is less than any file system. */
    private static final int BLANK_BYTES = 512;

    public static boolean includes(String file) {
        return names(true).contains(file);
    }

    public static List<String> names(boolean stacked) {
        return Stream.concat(Stream.of(LOWEST), stacked ? UPPER.stream() : Stream.empty())
                .toList();
    }

    public void place(Image image) throws IOException {
        List<Path> tiers = image.tiers();
        List<String> names = names(tiers.size() > 1);
        for (int tier = 0; tier < names.size(); tier++) {
            if (tier < tiers.size()) {
                Folders.linkOrCopy(tiers.get(tier), folder.resolve(names.get(tier)));
            } else {
                SparseFiles.create(folder.resolve(names.get(tier)), BLANK_BYTES).close();
            }
        }
    }

    public void passOn(Path target) throws IOException {
        for (String name : names(isStacked())) {
            Folders.linkOrCopy(folder.resolve(name), target.resolve(name));
        }
    }

    public boolean isStacked() {
        return Files.exists(folder.resolve(UPPER.getFirst()));
    }

    /** The files of the further drives, blank ones included. */
    List<String> upper() {
        return isStacked() ? UPPER : List.of();
    }

    public int upperTierCount() {
        return (int) upper().stream()
                .filter(name -> folder.resolve(name).toFile().length() > BLANK_BYTES)
                .count();
    }
}
