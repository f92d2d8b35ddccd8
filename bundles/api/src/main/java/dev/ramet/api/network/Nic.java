package dev.ramet.api.network;

import dev.ramet.api.process.Program;
import java.util.List;
import java.util.Map;

/**
 * A network card, whose host end is a tap in user and network namespaces of the VM's own.
 *
 * @param sysctls values for that namespace by path below {@code /proc/sys/net}, set before the tap is made; one that
 *     the kernel lacks is skipped
 * @param helpers started one after the other, each once the one before is ready
 */
public record Nic(GuestSide guest, Tap tap, Map<String, String> sysctls, List<Helper> helpers) {
    public Nic {
        sysctls = Map.copyOf(sysctls);
        helpers = List.copyOf(helpers);
    }

    /** The guest's interface. Its gateway is the tap; {@code resolvConf} becomes that file's content. */
    public record GuestSide(String mac, String address, String resolvConf) {}

    /** The host's interface. The guest's has the same prefix length and MTU. */
    public record Tap(String mac, String address, int prefixLength, int mtu) {
        /** The same in every VM's namespace, since a snapshot may record it. */
        public static final String NAME = "guest";
    }

    /**
     * A program that is ready once it prints something or exits with status 0. Any other exit before that fails the
     * start. One outside the namespaces finds them as {@code userns} and {@code netns} in its folder.
     */
    public record Helper(Program program, boolean insideNamespaces) {}
}
