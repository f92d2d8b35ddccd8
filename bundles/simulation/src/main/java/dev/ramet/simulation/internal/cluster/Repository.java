package dev.ramet.simulation.internal.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.oci.ImageName;
import dev.ramet.support.Digests;

/**
 * Names what sweeps keep in a registry.
 *
 * @param prefix all of each reference but the end of its tag
 */
public record Repository(String prefix) {
    private static final String ORDER = "sweep-";
    private static final int MAX_OWN_TAG = 60;

    /** A tag in the text begins every tag. */
    public static Repository parse(String text) {
        ImageName name = ImageName.parseRemote(text)
                .filter(found ->
                        found.digest().isEmpty() && found.version().length() <= MAX_OWN_TAG && text.contains("/"))
                .orElseThrow(() -> RametException.invalid(
                        "--registry takes a repository, such as registry.example/team/sweeps, not \"" + text + "\""));
        return new Repository(name.registry() + "/" + name.repository()
                + (text.endsWith(name.version()) ? name.version() + "-" : ":"));
    }

    /** The repository that an order's reference lies in. */
    public static Repository holding(String order) {
        int start = order.lastIndexOf(ORDER);
        if (start <= order.lastIndexOf(':')) {
            throw RametException.invalid(order + " is not the reference of a sweep");
        }
        return new Repository(order.substring(0, start));
    }

    public String snapshot(String identity) {
        return prefix + "snapshot-" + shortDigest(identity);
    }

    public String order(String id) {
        return prefix + ORDER + id;
    }

    public String results(String job, int index) {
        return prefix + "results-" + shortDigest(job) + "-" + index;
    }

    static String shortDigest(String text) {
        return Digests.hex(Digests.of(text.getBytes(UTF_8))).substring(0, 16);
    }
}
