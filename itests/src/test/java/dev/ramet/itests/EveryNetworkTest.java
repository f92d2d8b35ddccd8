package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import java.util.List;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What holds in every mode, against the stand-ins of a {@link World}. */
class EveryNetworkTest {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asThisUser();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    /** Runs a command in the router of the VM {@code a}. */
    private static final String ROUTER = """
            router() { local vmm=$(field a pid) as_owner=; [ /proc/$vmm/ns/user -ef /proc/self/ns/user ] || as_owner='-U --preserve-credentials'; nsenter -t $vmm -n $as_owner "$@"; }
            """;

    /** Serves port 80 on private addresses of the world, on the host's own, and on a public one behind NAT64. */
    private static final String PRIVATE_SERVERS = """
            private='10.9.9.9 172.16.9.9 192.168.7.7 100.64.9.9 198.18.9.9 fd12::9 64:ff9b::10.9.9.9 2002:a09:909::1'
            own='192.0.2.2 198.51.100.1 2001:db8:1::2'; servers=; trap 'kill $servers' EXIT
            for at in $private 64:ff9b::203.0.113.10; do
              outside ip address replace $at dev lo; nsenter --target "$(cat world.pid)" --net net-probe serve $at 80 &> /dev/null & servers+=" $!"
            done
            for at in $own; do net-probe serve $at 80 &> /dev/null & servers+=" $!"; done
            """;

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"Rootless", "Bridged", "Routed", "User", "None"})
    void passesItsSuite(String mode) {
        HOST.text("'%s/itests/lab/suite' 'suites.Modes$%s'".formatted(Checkout.ROOT, mode));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed", "user"})
    void portsCarryUdpBulkDataAndACrowdToTheGuestsLoopback(String mode) {
        Checkout.assumeFullUnless(mode.equals("rootless") || mode.equals("user"));
        assertEquals("ok\n".repeat(6) + "1000\n1000\nsame\nclosed\nclosed", WORLD.text("""
                ramet run -d --name a --network %s -p 7,192.0.2.2:17007:7,0.0.0.0:17007:7/udp oci:probe net-probe serve 127.0.0.1 7 > /dev/null
                eventually logged a up; clone=$(ramet fork a); local=$(ramet port a 7 | head -1)
                answers() { grep -q '^[0-9]' && echo ok; }
                for at in 127.0.0.1:17007 198.51.100.1:17007 $(ramet port $clone 7/udp); do net-probe udp $at | answers; done
                net-probe tcp $(ramet port $clone 7) | answers
                for transport in tcp udp; do outside net-probe $transport 192.0.2.2 17007 | answers; done
                net-probe crowd $local 1000; outside net-probe crowd 192.0.2.2 17007 1000
                seq 1000000 > sent; socat -t 60 - TCP:$local < sent | sed 1d | cmp - <(cat sent; wc -c < sent); echo same
                outside net-probe tcp 192.0.2.2 ${local#*:}
                ramet rm -f -t 0 a > /dev/null; net-probe tcp $local
                """.formatted(mode)));
    }

    /** The second answer is far more than one window, and all of it comes after the guest's end of file. */
    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed", "user"})
    void anOutgoingConnectionKeepsItsHalfCloseAndItsRefusal(String mode) {
        Checkout.assumeFullUnless(mode.equals("rootless"));
        assertEquals("3\nsame\nConnection refused", WORLD.text("""
                socat -t 60 TCP-LISTEN:9000,fork,reuseaddr SYSTEM:'wc -c; sleep 1; seq 300000' &> /dev/null & trap "kill $!" EXIT
                serve a --network %s
                echo hi | ramet exec -i a timeout 60 nc 192.0.2.2 9000 > answer; head -1 answer; sed 1d answer | cmp - <(seq 300000); echo same
                not ramet exec a nc 203.0.113.10 9 2> error; grep -o 'Connection refused' error
                """.formatted(mode)));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed"})
    void theRouterLogsInToAProxyThatTheGuestMayReach(String mode) {
        assertEquals("u:pw\n192.0.2.2", WORLD.text(World.PROXY + """
                proxy 192.0.2.2; export http_proxy=u:pw@192.0.2.2:3128
                serve a --network %1$s; ask a 192.0.2.2 'CONNECT good.test:443'; try a tcp 203.0.113.10 80
                serve b --network %1$s --egress deny; not ask b 192.0.2.2 'CONNECT good.test:443' 2> error; grep -q refused error
                """.formatted(mode)));
    }

    /** A neighbour on the guest's own link can address its loopback, which no client of a published port can. */
    @Test
    void nothingElseOfTheGuestsLoopbackIsExposed() {
        assertEquals("10.0.2.2\nclosed\nclosed\nclosed", WORLD.text(ROUTER + """
                serve a -p 7; ramet exec -d a net-probe serve 127.0.0.1 8; eventually ramet exec a sh -c 'net-probe tcp 127.0.0.1 8 | grep 127'
                router net-probe tcp 10.0.2.15 7; router net-probe tcp 10.0.2.15 8; router net-probe udp 10.0.2.15 8
                router sh -ec 'echo 1 > /proc/sys/net/ipv4/conf/guest/route_localnet; ip route add 127.0.0.0/8 via 10.0.2.15'
                router net-probe tcp 127.0.0.1 8
                """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed", "user"})
    void guestsReachTheWorldButNotTheHostsLoopbackOrEachOther(String mode) {
        assertEquals("192.0.2.2\n192.0.2.2\n192.0.2.2\n127.0.0.1\n127.0.0.1\nclosed", WORLD.text("""
                serve a --network %1$s --privileged; serve b --network %1$s -p 7 --forward-localhost 8001
                try a tcp only4.test 80; try a udp 203.0.113.10 80; try $(ramet fork a) tcp only4.test 80
                try b tcp localhost 8001; try $(ramet fork b) tcp 127.0.0.1 8001
                ramet exec a sh -ec 'ip address del 127.0.0.1/8 dev lo; ip route add 127.0.0.0/8 via 10.0.2.2'
                published=$(ramet port b 7)
                { for at in 127.0.0.1 10.0.2.2 10.0.2.3 172.30.0.1; do try a tcp $at 8001 & try a udp $at 8001 & try a tcp $at ${published#*:} & done
                  for at in $(address b 1) $(address b 2); do try a tcp $at 7 & done; wait; } | sort -u
                """.formatted(mode)));
    }

    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed"})
    void aPolicyHolds(String mode) {
        assertEquals("192.0.2.2\nclosed\nclosed\nclosed", WORLD.text("""
                serve a --network %s --egress deny --allow only4.test:80
                try a tcp only4.test 80; try a tcp 203.0.113.10 81; try a tcp 203.0.113.20 80; try a tcp 2001:db8:f::20 80
                """.formatted(mode)));
    }

    /** Each address that is refused answers a VM with no policy, so the policy is what closes it. */
    @Slow
    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed"})
    void thePublicPolicyReachesTheWorldButNothingPrivateNorTheHost(String mode) {
        assertEquals(
                "192.0.2.2\n192.0.2.2\n192.0.2.2\nclosed\n192.0.2.2\nclosed",
                WORLD.text(PRIVATE_SERVERS + """
                serve open --network %1$s; serve a --network %1$s --egress public --allow 192.168.7.7:80
                reaches() { try "$@" | grep -q '^[0-9]'; }
                try a tcp only4.test 80; try a udp 203.0.113.20 80; try a tcp 192.168.7.7 80
                usable() { printf '%%s\\n' "$@" | if [ %1$s = bridged ]; then grep -v :; else cat; fi; }
                for at in $(usable 203.0.113.10 2001:db8:f::10 64:ff9b::203.0.113.10); do reaches a tcp $at 80; done
                for at in $(usable $private $own); do
                  reaches open tcp $at 80; [ $at = 192.168.7.7 ] || { try a tcp $at 80; try a udp $at 80; }
                done | sort -u
                ramet events --stream=false --filter event=egress-refused | quietly grep 'a tcp 10.9.9.9:80'
                ramet snapshot create a --tag s > /dev/null; ramet snapshot export s s.ramet > /dev/null; ramet snapshot import s.ramet --tag t > /dev/null
                b=$(ramet clone t); is $b egress public; try $b tcp only4.test 80; try $b tcp 10.9.9.9 80
                """.formatted(mode)));
    }

    @Slow
    @Test
    void thePublicPolicyRefusesLinkLocalDestinationsBeforeItAcceptsAny() {
        String rules = WORLD.text(ROUTER + """
                serve a --egress public
                router nft list chain inet ramet outward | grep -v @named | sed '/accept/,$d'
                """);
        for (String range :
                List.of("169.254.0.0/16", "64:ff9b::a9fe:0/112", "fe80::/10", "168.63.129.16", "224.0.0.0/3")) {
            assertTrue(rules.contains("daddr " + range + " goto refuse"), range + " in " + rules);
        }
    }

    @Slow
    @Test
    void aCloneHasThePolicyThatItAskedForAndKeepsItOverAReset() {
        assertEquals("""
                pooled allow 192.0.2.2 192.0.2.2
                pooled allow 192.0.2.2 192.0.2.2
                new public 192.0.2.2 closed
                new deny closed closed
                new deny 192.0.2.2 closed
                new public 192.0.2.2 closed
                new allow 192.0.2.2 192.0.2.2
                new public 192.0.2.2 closed
                new allow 192.0.2.2 192.0.2.2
                new deny closed closed""", WORLD.text(PRIVATE_SERVERS + """
                echo search corp.test >> resolv.conf
                serve a; ramet snapshot create a --tag open > /dev/null; ramet pool set open 4 > /dev/null; ramet pool prune
                ls "$RAMET_HOME/vms" > waiting
                show() { echo $(grep -q $(field $1 id) waiting && echo pooled || echo new) $(field $1 egress) \\
                  $(try $1 tcp only4.test 80 2> /dev/null | grep '^[0-9]' || echo closed) $(try $1 tcp 10.9.9.9 80); }
                ramet clone open --name same > /dev/null; show same; ramet exec same grep -q corp.test /etc/resolv.conf
                show $(ramet clone open --egress allow)
                ramet clone open --name public --egress public > /dev/null; show public; not ramet exec public grep corp.test /etc/resolv.conf
                ramet clone open --name closed --egress deny > /dev/null; show closed
                show $(ramet fork a --allow only4.test:80)
                show $(ramet fork public)
                ramet snapshot create closed --tag shut > /dev/null; ramet clone shut --name wide --egress allow > /dev/null; show wide
                ramet reset public > /dev/null; show public
                ramet reset wide > /dev/null; show wide
                ramet reset same --to shut > /dev/null; show same
                ramet pool set open 0 > /dev/null
                """));
    }

    @Slow
    @Test
    void aModeWithoutARouterRefusesAPolicy() {
        HOST.text("""
                fails 'an egress policy does not go with the network mode user' ramet run --network user --egress public builtin/busybox true
                ramet run -d --name a --network user builtin/busybox sleep 1000 > /dev/null
                fails 'an egress policy does not go with the network mode user' ramet fork a --egress public
                fails 'does nothing under --egress public' ramet fork a --egress public --allow good.test
                fails 'allow, public or deny' ramet fork a --egress private
                """);
    }

    @Test
    void theRulesRefuseLinkLocalAndLoopbackDestinationsUnlessAllowed() {
        String rules = WORLD.text(ROUTER + """
                serve a --egress allow --allow 169.254.7.7:80 --allow 0.0.0.0/0
                router nft list chain inet ramet outward | grep -E 'goto|accept' | tr -d '\\t'
                """);
        assertEquals("""
                ip daddr 0.0.0.0/8 goto refuse
                ip daddr 127.0.0.0/8 goto refuse
                ip6 daddr ::/96 goto refuse
                ip6 daddr ::ffff:0.0.0.0/96 goto refuse
                ip daddr 169.254.7.7 meta l4proto { tcp, udp } th dport 80 goto admit
                ip daddr 169.254.0.0/16 goto refuse
                ip6 daddr fe80::/10 goto refuse
                ip6 daddr fd00:ec2::/32 goto refuse
                accept""", rules);
    }

    @ParameterizedTest
    @ValueSource(strings = {"rootless", "bridged", "routed", "user"})
    void aPortInUseIsRefusedBeforeAnythingIsMade(String mode) {
        WORLD.run("ramet run --network " + mode + " -p 8001:80 oci:absent").assertRefused("127.0.0.1:8001/tcp");
        WORLD.assertUntouched();
    }

    @Test
    void noneHasOnlyLoopback() {
        assertEquals("lo\nlo", HOST.text("""
                ramet run -d --name a --network none builtin/busybox sleep 1000 > /dev/null
                for vm in a $(ramet fork a); do ramet exec $vm ls /sys/class/net; done
                """));
    }

    @ParameterizedTest
    @ValueSource(strings = {"bridged", "routed"})
    void theRouterSendsNothingToASourceThatTheGuestMadeUp(String mode) {
        assertEquals("packets 0", WORLD.text("""
                outside nft 'add table inet watch; add chain inet watch in { type filter hook input priority 0; }
                  add rule inet watch in ip daddr 203.0.113.20 counter; add rule inet watch in ip6 daddr 2001:db8:f::20 counter'
                trap 'outside nft delete table inet watch' EXIT
                serve a --network %s --privileged --egress deny
                ramet exec a sh -c 'ip address add 203.0.113.20/32 dev eth0; ip route add 10.0.2.2 dev eth0 src 203.0.113.20
                  ip address add 2001:db8:f::20/128 dev eth0; ping -c 1 -W 1 10.0.2.2 & timeout 2 nslookup secret.test &
                  ping -c 1 -W 1 -I 2001:db8:f::20 2001:db8:f::10 & wait' > /dev/null 2>&1
                outside nft list table inet watch | grep -o 'packets [0-9]*' | sort -u
                """.formatted(mode)));
    }
}
