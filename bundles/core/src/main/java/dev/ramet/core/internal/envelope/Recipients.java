package dev.ramet.core.internal.envelope;

import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.snapshot.ExportOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Collects the public keys to encrypt to. It repeats nothing that it refuses, which may be a private key. */
final class Recipients {
    private static final Pattern RECIPIENT =
            Pattern.compile("(age1[\\w.+-]+)(?:\\s+#.*)?|(ssh-(?:ed25519|rsa))\\s+([\\w+/=]+)(?:\\s.*)?");

    private Recipients() {}

    /** Empty only if no encryption was asked for. */
    static List<String> of(ExportOptions options, Caller caller) {
        List<String> all = new ArrayList<>();
        options.recipients().forEach(text -> all.add(parse(text.strip(), "a value of --encrypt-to")));
        for (Path name : options.recipientFiles()) {
            KeyFile file = KeyFile.read(caller.directory().resolve(name));
            if (file.first().isEmpty()) {
                throw RametException.invalid(file.name() + " lists no recipient");
            }
            for (int index = 0; index < file.lines().size(); index++) {
                String line = file.lines().get(index);
                if (!line.isEmpty()) {
                    all.add(parse(line, "line " + (index + 1) + " of " + file.name()));
                }
            }
        }
        return all;
    }

    private static String parse(String text, String place) {
        if (text.contains("AGE-SECRET-KEY-") || text.contains("PRIVATE KEY")) {
            throw RametException.invalid(place
                    + " is a private key; give its public half, which \"age-keygen -y\" or \"ssh-keygen -y\" prints");
        }
        Matcher key = RECIPIENT.matcher(text);
        if (!key.matches()) {
            throw RametException.invalid(place + " is no recipient; one begins with age1, ssh-ed25519 or ssh-rsa,"
                    + " and --recipients-file takes a file with one on each line");
        }
        return key.group(1) != null ? key.group(1) : key.group(2) + " " + key.group(3);
    }
}
