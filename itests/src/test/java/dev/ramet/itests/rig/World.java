package dev.ramet.itests.rig;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Duration;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/**
 * A stand-in for the outside world, in a network namespace of its own beside a {@link TestHost}'s.
 *
 * <pre>
 * host 192.0.2.2, 2001:db8:1::2 ── wan ── 192.0.2.1, 2001:db8:1::1; good 203.0.113.10, 2001:db8:f::10; bad …20
 * </pre>
 *
 * The world serves the ports 80 and 81 with {@code net-probe}, and the host 8001 on its loopback. The host's name server
 * is 127.0.0.53, as under systemd-resolved; it knows all below good.test and bad.test, and logs to {@code queries}. The
 * image {@code oci:probe} has BusyBox and {@code net-probe}.
 */
public final class World implements BeforeAllCallback, AfterEachCallback, AfterAllCallback {
    /** For scripts: {@code outside} runs a command in the world, and {@code serve} starts a VM that serves port 7. */
    public static final String FUNCTIONS = """
            PATH=$PATH:$PWD
            outside() { nsenter --target "$(cat world.pid)" --net "$@"; }
            serve() { local name=$1; shift; ramet run -d --name "$name" "$@" oci:probe net-probe serve :: 7 > /dev/null; eventually logged "$name" up; }
            try() { local vm=$1; shift; ramet exec "$vm" net-probe "$@"; }
            address() { ramet inspect "$1" | sed -n 's/.*"address": "\\(.*\\)"/\\1/p' | sed -n "${2:-1}p"; }
            """;

    /** For scripts: {@code proxy} answers each request at that address with its login, and {@code ask} sends one. */
    public static final String PROXY = """
            cat > answer <<'END'
            head=$(sed '/^.$/q' | tr -d '\\r'); login=$(echo "$head" | sed -n 's/^Proxy-Authorization: Basic //p' | base64 -d)
            echo ${login:-none} $(echo "$head" | sed -n 's/^Connection: //p')
            END
            proxy() { socat -t 60 TCP-LISTEN:3128,bind=$1,fork,reuseaddr EXEC:'sh answer' &> /dev/null & trap "kill $!" EXIT; }
            ask() { printf '%s\\r\\n' "$3 HTTP/1.1" "${4:-Host: good.test}" '' | ramet exec -i $1 nc $2 3128; }
            """;

    private static final String SETUP = """
            keep() { "$@" > /dev/null 2>&1 & echo $! >> world.pids; }
            mount -t tmpfs -o mode=755 tmpfs /run
            keep unshare --net sleep 86400; echo $! > world.pid
            eventually test ! /proc/$!/ns/net -ef /proc/self/ns/net
            quick='echo 0 > /proc/sys/net/ipv6/conf/default/accept_dad'; eval "$quick"; outside sh -c "$quick"
            ip link add wan type veth peer name lan netns $!
            printf '%s\\n' 'address add 192.0.2.2/24 dev wan' 'address add 2001:db8:1::2/64 dev wan' 'link set wan up' \\
              'route add default via 192.0.2.1' 'route add ::/0 via 2001:db8:1::1' | ip -batch -
            { printf '%s\\n' 'address add 192.0.2.1/24 dev lan' 'address add 2001:db8:1::1/64 dev lan' 'link set lan up' 'link set lo up'
              printf 'address add %s dev lo\\n' 203.0.113.{10,20} 2001:db8:f::{10,20}; } | outside ip -batch -
            for at in 203.0.113.{10,20} 2001:db8:f::{10,20}; do
              for port in 80 81; do keep nsenter --target "$(cat world.pid)" --net net-probe serve $at $port; done
            done
            keep net-probe serve 127.0.0.1 8001
            names='--no-daemon --no-resolv --no-hosts --bind-interfaces --local /test/'
            keep dnsmasq $names --listen-address 127.0.0.53 --log-queries --log-facility "$PWD/queries" \\
              --address=/good.test/{203.0.113.10,2001:db8:f::10} --address=/bad.test/{203.0.113.20,2001:db8:f::20} \\
              --host-record only4.test,203.0.113.10
            keep nsenter --target "$(cat world.pid)" --net dnsmasq $names --listen-address 192.0.2.1 --host-record vpn.test,203.0.113.20
            echo nameserver 127.0.0.53 > resolv.conf
            eventually test "$(ip -6 address show dev wan scope link)"; eventually getent hosts good.test; chmod a+rw queries resolv.conf
            """;
    private static final String IMAGE = """
            mkdir -p root/bin; cp net-probe "$(command -v busybox)" root/bin
            for applet in $(busybox --list); do [ "$applet" = busybox ] || ln -s busybox "root/bin/$applet"; done
            tar -C root --owner 0 --group 0 -cf root.tar .
            umoci init --layout probe; umoci new --image probe:latest; umoci raw add-layer --image probe:latest root.tar
            umoci config --image probe:latest --config.env RAMET_TIMEOUT_SCALE=$RAMET_TIMEOUT_SCALE
            ramet run --rm oci:probe true
            """;

    private final TestHost host;
    private String footprint = "";

    public World(TestHost host) {
        this.host = host;
    }

    @Override
    public void beforeAll(ExtensionContext context) throws IOException {
        Files.copy(
                Checkout.ROOT.resolve("native/tests/net-probe.c"), host.folder().resolve("net-probe.c"));
        host.text("musl-gcc -static -O2 -Wall -Wextra -Werror -D_GNU_SOURCE -o net-probe net-probe.c");
        host.runAsOwner(FUNCTIONS + SETUP).text();
        host.text(IMAGE);
        footprint = footprint();
    }

    @Override
    public void afterEach(ExtensionContext context) {
        host.afterEach(context);
        host.text("ramet network ls -q | xargs -r ramet network rm; echo nameserver 127.0.0.53 > resolv.conf");
        assertUntouched();
    }

    @Override
    public void afterAll(ExtensionContext context) {
        host.runAsOwner("kill $(cat world.pids)");
    }

    public void assertUntouched() {
        assertEquals(footprint, footprint());
    }

    public Result run(String script) {
        return host.run(FUNCTIONS + script);
    }

    public Result run(String script, Duration limit) {
        return host.run(FUNCTIONS + script, limit);
    }

    public String text(String script) {
        return run(script).text();
    }

    /** What Ramet could leave in the host's namespace. */
    private String footprint() {
        return host.runAsOwner("""
                ip -brief link | cut -d' ' -f1; ip route show table all | grep -vE 'fe80::|^anycast'; ip -6 neighbour show proxy; nft list ruleset
                (cd /proc/sys/net; grep . ipv?/conf/*/{forwarding,accept_redirects} ipv6/conf/*/{accept_ra,proxy_ndp} ipv6/neigh/*/proxy_delay)
                ls /run/ramet/leases 2> /dev/null || true; find "$RAMET_HOME/networks" -type l 2> /dev/null || true
                """).text();
    }
}
