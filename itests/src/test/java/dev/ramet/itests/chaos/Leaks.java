package dev.ramet.itests.chaos;

import dev.ramet.itests.rig.TestHost;
import java.util.stream.Collectors;

/** Lists all that a home could leave behind, one thing on each line. */
public final class Leaks {
    private static final String LIST = """
            set +o pipefail; as() { sed "s/^/$1 /"; }
            awk '{ print $2 }' /proc/mounts | as mount
            ip -o link | cut -d ' ' -f 2 | as link
            { ip route; ip -6 route; ip rule; } | as route
            nft -s list ruleset | as rule
            ss -Hxtuln | awk '{ print $1, $5 }' | grep -v 'daemon.sock\\|docker.sock\\|api.sock' | as socket
            find /run/ramet /sys/fs/cgroup -maxdepth 4 -lname "$RAMET_HOME/*" 2> /dev/null | as lease
            cd "$RAMET_HOME"
            find . -mindepth 1 \\( -path ./felix -o -path './snapshots/cache-*' -o -name .notes -o -name '*.log*' -o -name 'shell?history' \\) -prune -o -print | as file
            """;

    private Leaks() {}

    /** A namespace lasts only while a process, a mount or a descriptor of the daemon holds it. */
    public static String list(TestHost host) {
        return host.text(
                        "find /proc/$(daemon_pid)/fd \\( -lname '*:\\[*' ! -lname 'socket:*' ! -lname 'pipe:*' ! -lname 'anon_inode:*' \\) -printf 'namespace %l\\n' 2> /dev/null || true\n"
                                + LIST)
                + host.vmProcesses().stream()
                        .map(process -> "\nprocess " + process)
                        .collect(Collectors.joining());
    }
}
