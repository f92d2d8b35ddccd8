package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The rootless network and none, against stand-ins in the test's own namespace. */
class NetworkTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void tcpPortsCarryBulkDataOnLoopbackAndBeyond() {
        assertEquals("same\nsame\nloopback only", HOST.text("""
                ramet run -d --name a -p 80,%1$s:18080:80 builtin/busybox sh -c 'seq 1000000 > /big; httpd -p 80 -h /; echo up; sleep 1000' > /dev/null
                eventually logged a up
                for at in $(ramet port a 80); do busybox wget -qO- http://$at/big | cmp - <(seq 1000000); echo same; done
                local=$(ramet port a 80 | grep ^127)
                busybox wget -qO- http://%1$s:${local#*:}/big 2> /dev/null || echo loopback only
                """.formatted(TestHost.OUTSIDE)));
    }

    @Test
    void udpPortsAnswerInTheSourceAndInClones() {
        TestImages.toolbox(HOST);
        assertEquals("echo\necho\necho", HOST.text("""
                ramet run -d --name a -p 7/udp,%s:17007:7/udp oci:toolbox:latest udp-echo > /dev/null
                ask() { (exec 3<> /dev/udp/${1/:/\\/}; echo echo >&3; timeout 5 head -n 1 <&3); }
                eventually ask $(ramet port a 7 | head -1)
                for at in $(ramet port a 7) $(ramet port $(ramet fork a) 7); do ask $at; done
                """.formatted(TestHost.OUTSIDE)));
    }

    @Test
    void guestsResolveNamesAndReachTheOutsideButNotTheHostsLoopback() {
        assertEquals("outside\noutside\nclosed\nclosed\nclosed", HOST.text("""
                mkdir -p www; echo outside > www/index.html
                dnsmasq --no-daemon --no-resolv --no-hosts --bind-interfaces --listen-address %1$s --host-record world.test,%1$s --local /test/ 2> /dev/null & dns=$!
                busybox httpd -f -p %1$s:8000 -h www & outside=$!
                busybox httpd -f -p 127.0.0.1:8001 -h www & private=$!
                trap 'kill $dns $outside $private' EXIT
                ramet run -d --name a builtin/busybox sleep 1000 > /dev/null
                for vm in a $(ramet fork a); do ramet exec $vm wget -qO- http://world.test:8000/; done
                for gateway in 10.0.2.2 10.0.3.2 10.0.3.3; do ramet exec a timeout 2 wget -qO- http://$gateway:8001/ 2> /dev/null || echo closed; done
                """.formatted(TestHost.OUTSIDE)));
    }

    @Test
    void theRulesDropLinkLocalAndLoopbackDestinations() {
        String rules = HOST.text("""
                ramet run -d --name a builtin/busybox sleep 1000 > /dev/null
                vmm=$(field a pid); [ /proc/$vmm/ns/user -ef /proc/self/ns/user ] || as_owner='-U --preserve-credentials'
                nsenter -t $vmm -n $as_owner nft list chain ip ramet from_guest
                """);
        assertTrue(rules.contains("127.0.0.0/8, 169.254.0.0/16 } drop"), rules);
    }

    @Test
    void noneHasOnlyLoopback() {
        assertEquals("lo\nlo", HOST.text("""
                ramet run -d --name a --network none builtin/busybox sleep 1000 > /dev/null
                for vm in a $(ramet fork a); do ramet exec $vm ls /sys/class/net; done
                """));
    }
}
