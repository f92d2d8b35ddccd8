package dev.ramet.vmm;

import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import dev.ramet.support.Timeouts;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A VMM's executable. It is asked for its version once, and again whenever the file changes. */
public final class VmmProgram {
    private record Seen(String fingerprint, VmmVersion version) {}

    private final String product;
    private final Pattern versionPattern;
    private volatile @Nullable Seen seen;

    /** The pattern's first group finds the number in what {@code --version} prints. */
    public VmmProgram(String product, String versionPattern) {
        this.product = product;
        this.versionPattern = Pattern.compile(versionPattern);
    }

    public VmmVersion version(Path binary) {
        String fingerprint = fingerprint(binary);
        Seen last = seen;
        if (last == null || !last.fingerprint().equals(fingerprint)) {
            String printed = new HostTool(binary.toString(), product).run(Timeouts.seconds(60), "--version");
            Matcher number = versionPattern.matcher(printed);
            if (!number.find()) {
                throw RametException.unavailable(binary + " is not " + product + ": --version printed "
                        + printed.lines().findFirst().orElse("nothing"));
            }
            last = new Seen(fingerprint, VmmVersion.parse(number.group(1)));
            seen = last;
        }
        return last.version();
    }

    public static String fingerprint(Path binary) {
        try {
            return binary + " " + Files.size(binary) + " " + Files.getLastModifiedTime(binary);
        } catch (IOException e) {
            throw RametException.cannot("read " + binary, e);
        }
    }
}
