package dev.ramet.image.store.internal.merge;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.support.Digests;
import java.nio.file.Path;
import java.util.List;

/**
 * One file system of an image, with what a run of its layers changed. Images that begin with the same layers share their tiers.
 *
 * @param layers how many layers it and the tiers below it stand for
 * @param chain the digest of those layers' diff ids
 */
public record Tier(int layers, String chain) {
    public static Tier of(List<String> diffIds) {
        return new Tier(diffIds.size(), Digests.of(String.join(" ", diffIds).getBytes(UTF_8)));
    }

    /** In an image's folder. The lowest has the index zero. */
    public static Path fileSystem(Path folder, int index) {
        return folder.resolve(stem(index) + ".squashfs");
    }

    /** See {@link TierListing}. */
    public static Path listing(Path folder, int index) {
        return folder.resolve(stem(index) + ".listing");
    }

    /** How many layers a stack of tiers stands for. */
    public static int layersIn(List<Tier> tiers) {
        return tiers.isEmpty() ? 0 : tiers.getLast().layers;
    }

    public boolean begins(List<String> diffIds) {
        return layers <= diffIds.size() && equals(of(diffIds.subList(0, layers)));
    }

    private static String stem(int index) {
        return index == 0 ? "rootfs" : "rootfs-" + index;
    }
}
