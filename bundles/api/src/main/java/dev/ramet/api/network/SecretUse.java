package dev.ramet.api.network;

import dev.ramet.api.RametException;
import java.util.List;
import java.util.regex.Pattern;

/**
 * A variable of the guest whose placeholder stands for a secret.
 *
 * @param name the secret's; empty in an imported snapshot, until a clone names one of this home
 * @param hosts the secret's when the VM was made, for which the guest trusts the host; empty in what a user asks for
 */
public record SecretUse(String name, String variable, List<Destination> hosts) {
    public static final int MAX_COUNT = 64;
    private static final Pattern VARIABLE = Pattern.compile("[a-zA-Z_][a-zA-Z0-9_]{0,127}");

    public SecretUse {
        if (!VARIABLE.matcher(variable).matches()) {
            throw RametException.invalid(
                    "a secret's variable has letters, digits and '_', and no digit first; write NAME=VARIABLE");
        }
        hosts = hosts.isEmpty() ? List.of() : SecretInfo.requireHosts(hosts);
    }

    /** Reads {@code NAME[=VARIABLE]}. With no variable the name is that too, with '_' for '-' and '.'. */
    public static SecretUse parse(String text) {
        String[] parts = text.strip().split("=", 2);
        if (parts[0].isEmpty()) {
            throw RametException.invalid("a secret is given as NAME or NAME=VARIABLE");
        }
        return new SecretUse(parts[0], parts.length == 2 ? parts[1] : parts[0].replaceAll("[-.]", "_"), List.of());
    }

    /** The same variable, for another secret. */
    public SecretUse naming(String secret) {
        return new SecretUse(secret, variable, hosts);
    }

    /** It depends on the variable alone, so a clone's running programs can be given another secret. */
    public String placeholder() {
        return "ramet-" + variable + "-placeholder";
    }

    @Override
    public String toString() {
        return name + "=" + variable;
    }
}
