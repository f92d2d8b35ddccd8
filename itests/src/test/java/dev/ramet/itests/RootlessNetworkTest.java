package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The rootless mode and its fallback, as an ordinary user. */
class RootlessNetworkTest {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asOrdinaryUser();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    @Test
    void carriesIpv6BothWays() {
        assertEquals("2001:db8:1::2\n".repeat(3) + "10.0.2.2\n10.0.2.2", WORLD.text("""
                serve a -p '[::1]::7,[2001:db8:1::2]:17007:7/udp'
                try a tcp 2001:db8:f::10 80; try a udp 2001:db8:f::10 80; try $(ramet fork a) tcp 2001:db8:f::10 80
                net-probe tcp "$(ramet port a 7/tcp)"; net-probe udp "$(ramet port a 7/udp)"
                """));
    }

    /** The probe sends one datagram, and no second. */
    @Test
    void pastaStartsWithTheFirstDatagramAndLosesNone() {
        assertEquals("192.0.2.2\n0\n192.0.2.2\n1", WORLD.text("""
                pastas() { pgrep -P "$(ps -o ppid= -p "$(field a pid)" | tr -d ' ')" -c '^pas[st]' || true; }
                serve a; try a tcp only4.test 80; pastas; try a udp 203.0.113.10 80; pastas
                """));
    }

    @Test
    void carriesACrowdOfOutgoingConnections() {
        assertEquals("500\n500", WORLD.text("""
                serve a --forward-localhost 1024; try a crowd 203.0.113.10 80 500; try a crowd 2001:db8:f::10 80 500
                """));
    }

    /** One stand-in for pasta is denied something, and the other says that it is ready but carries nothing. */
    @Slow
    @ParameterizedTest
    @CsvSource({"echo denied >&2; exit 1, denied", "echo $$; exec sleep 1000, send UDP through the router"})
    void aModeThatCarriesNoPacketIsPassedOver(String pasta, String cause) {
        assertEquals("user\n192.0.2.2\n1", WORLD.text("""
                mkdir -p broken; printf '#!/bin/sh\\n%%s\\n' '%s' > broken/pasta; chmod +x broken/pasta
                ramet daemon stop; trap 'ramet rm -af -t 0 > /dev/null; ramet daemon stop' EXIT; PATH=$PWD/broken:$PATH ramet daemon start
                serve a; field a network; try a tcp only4.test 80
                ramet plugins | grep -c 'rootless carried no packet.*%s'
                """.formatted(pasta, cause)));
    }

    @Test
    void manyVmsPublishOnePort() {
        assertEquals("127.0.0.1:18080\n4\n4\nkept", WORLD.text("""
                web='-p 18080:80 builtin/busybox httpd -f -h /etc'
                ramet run -d --name a $web > /dev/null; ramet port a 80
                fails 'already in use' ramet run -d $web; fails 'already in use' ramet fork a -p 18080:80
                ramet run -d --name b --own-address $web > /dev/null
                ramet fork a -n 2 -p 18080:80 > clones 2> /dev/null
                for vm in a b $(cat clones); do ramet port $vm 80; done | sort -u | grep -c ':18080$'
                for vm in a b $(cat clones); do eventually curl -f $(ramet port $vm 80)/hostname; curl -s $(ramet port $vm 80)/hostname; done | sort -u | wc -l
                before=$(ramet port b 80); ramet stop -t 0 a b > /dev/null; ramet start b > /dev/null; [ $before = $(ramet port b 80) ] && echo kept
                """));
        WORLD.text("serve c -p 18081:7");
        WORLD.run("ramet run -p 127.0.0.1:18081:7 oci:probe true").assertRefused("already in use");
    }

    @Test
    void aPortThatLocalhostWouldFindElsewhereIsRefused() {
        assertEquals("10.0.2.2\n10.0.2.2", WORLD.text("""
                for kind in tcp:LISTEN udp:RECV; do
                  vm=${kind%:*}
                  quietly ramet run -d --name $vm -p 18082:7/$vm oci:probe net-probe serve :: 7; quietly ramet stop -t 0 $vm
                  for at in '4 127.0.0.1' '4 0.0.0.0' '6 [::1]' '6 [::],ipv6only=1' '6 [::],ipv6only=0'; do
                    timeout 600 socat -u "$vm${at% *}-${kind#*:}:18082,reuseaddr,bind=${at#* }" /dev/null &> /dev/null &
                    eventually eval "ss -Hln --$vm | grep :18082"
                    fails 'already in use' ramet start $vm; kill $!; wait $! || true
                  done
                  ramet start $vm > /dev/null; eventually eval "net-probe $vm 127.0.0.1:18082 | grep -v closed"; net-probe $vm 127.0.0.1:18082
                done
                """));
    }

    @Test
    void followsTheHostsResolversEvenWithNoDaemon() {
        assertEquals("closed\n192.0.2.2\n203 0 113 20\n203.0.113.20", WORLD.text("""
                serve a -p 80; try a tcp vpn.test 80
                printf 'nameserver 127.0.0.99\\r\\nnameserver 192.0.2.1 # the VPN\\n' > resolv.conf; try a tcp vpn.test 80
                echo nameserver 192.0.2.1 > resolv.conf
                ramet exec a sh -c '(printf "\\0\\32ab\\1\\0\\0\\1\\0\\0\\0\\0\\0\\0\\3vpn\\4test\\0\\0\\1\\0\\1"; sleep 1) | nc 10.0.2.2 53' | tail -c 4 | od -An -tu1 | xargs
                ramet exec a sh -ec 'mkdir -p /w/cgi-bin; cd /w/cgi-bin; printf "#!/bin/sh\\necho; nslookup vpn.test" > ask; chmod +x ask; httpd -h /w'
                at=$(ramet port a 80); ramet daemon stop; curl -s $at/cgi-bin/ask | grep -o 203.0.113.20
                """));
    }

    @Test
    void passesProxyVariablesOn() {
        assertEquals("http://p:1 own\n1\nnone", WORLD.text("""
                export http_proxy=http://p:1 NO_PROXY=x
                ramet run --rm -e NO_PROXY=own oci:probe sh -c 'echo $http_proxy $NO_PROXY'
                HTTPS_PROXY=http://u:p@localhost:3128/ ramet run --rm oci:probe true 2>&1 | grep -c 'with --forward-localhost 3128'
                ramet run --rm --http-proxy=false oci:probe sh -c 'echo ${http_proxy:-none}'
                """));
    }

    @Test
    void aProxysPasswordStaysOnTheHost() {
        assertEquals("""
                http://127.0.0.1:3128 socks5://127.0.0.1:1080
                u:hunter@2 close
                u:hunter@2
                own:x
                none
                u:hunter@2
                none""", WORLD.text(World.PROXY + """
                proxy 127.0.0.1; export https_proxy=http://u:hunter%402@127.0.0.1:3128 ftp_proxy=socks5://u:hunter2@127.0.0.1:1080
                ramet run -d --name a --forward-localhost 3128 oci:probe sh -c 'echo $https_proxy $ftp_proxy; sleep 1000' > /dev/null 2> notices
                grep -q -e '-e ftp_proxy' notices; eventually logged a socks5; ramet logs a
                ask a 127.0.0.1 'GET http://good.test/' 'Connection: keep-alive'; ask a 127.0.0.1 'CONNECT good.test:443'
                ask a 127.0.0.1 'CONNECT good.test:443' "Proxy-Authorization: Basic $(printf own:x | base64)"
                ask a 127.0.0.1 'TRACE http://good.test/'
                ramet snapshot create a --tag proxied > /dev/null
                not grep -rqD skip -e hunter%402 -e hunter2 -e "$(printf u:hunter@2 | base64)" "$RAMET_HOME"
                ramet daemon stop; ask $(ramet clone proxied) 127.0.0.1 'CONNECT good.test:443'
                serve b --http-proxy=false --forward-localhost 3128; ask b 127.0.0.1 'CONNECT good.test:443'
                """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"bridged", "routed"})
    void aModeThatNeedsRootNamesTheRootlessOne(String mode) {
        assumeTrue(Checkout.isRoot(), "the tests' user is root in their namespaces");
        WORLD.run("ramet run --network " + mode + " oci:probe true")
                .assertRefused("needs root\nFix: use --network rootless");
    }

    @ParameterizedTest
    @ValueSource(strings = {"mount -t tmpfs tmpfs /dev/net", "echo 0 > /proc/sys/user/max_user_namespaces"})
    void worksInAContainerThatAllowsNoTap(String restriction) {
        Checkout.assumeFullUnless(restriction.startsWith("echo"));
        assertEquals(
                "1\nuser\n10.0.2.2\n10.0.2.2\n10.0.2.2\n192.0.2.2\nclosed\nuser\nuser\n1",
                WORLD.text("""
                serve before -p 7; ramet snapshot create before --tag tapped > /dev/null; ramet rm -f -t 0 before > /dev/null; ramet daemon stop
                rm -f "$RAMET_HOME/network-warning-shown"
                unshare --map-root-user --mount sh -ec '%s; setpriv --bounding-set -all ramet daemon start'
                trap 'ramet rm -af -t 0 > /dev/null; ramet daemon stop' EXIT
                serve a -p 7 2> notices; grep -c 'so VMs get the network mode user' notices; field a network
                for vm in a $(ramet fork a) $(ramet clone tapped); do net-probe tcp $(ramet port $vm 7); done
                try a tcp only4.test 80; try a tcp 10.0.2.2 8001; for vm in $(ramet clone tapped -n 2); do field $vm network; done
                ramet run --egress deny oci:probe true 2> refusal || grep -c 'which an egress policy needs' refusal
                """.formatted(restriction)));
    }
}
