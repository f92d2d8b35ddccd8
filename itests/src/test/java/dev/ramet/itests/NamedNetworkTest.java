package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Named networks and egress policies, as an ordinary user. */
class NamedNetworkTest {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asOrdinaryUser().onQuickestEngine();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    @Test
    void membersFindEachOtherAndClonesJoin() {
        assertEquals(
                "10.89.0.2\n".repeat(4) + "192.0.2.2\n10.89.0.1\n10.89.0.3\n10.89.0.2\n10.89.0.4\nsame\nclosed\nclosed",
                WORLD.text("""
                ramet network create lan > /dev/null
                serve app --network lan -p 7; serve Db --network lan --ip 10.89.0.50 --network-alias pg --hostname store; serve apart
                for name in db PG store 10.89.0.50; do try app tcp $name 7; done
                try app tcp only4.test 80; net-probe tcp $(ramet port app 7)
                ramet snapshot create Db --tag s > /dev/null; ramet clone s --name copy > /dev/null; try copy udp pg 7; try app tcp copy 7
                ramet pool set s 1; ramet clone s --name pooled > /dev/null; try pooled tcp pooled 7; ramet pool set s 0
                ramet exec Db sh -c 'seq 2000000 > /big; httpd -h /'
                ramet exec app sh -c 'seq 2000000 > /big; wget -qO- http://db/big | cmp - /big && echo same'
                try apart tcp 10.89.0.50 7; ramet stop -t 0 copy > /dev/null; try app tcp copy 7
                """));
    }

    @Test
    void twoNetworksWithOneSubnetNeverMeet() {
        assertEquals("10.5.0.2\nclosed\nclosed\nclosed\n10.5.0.2", WORLD.text("""
                for side in left right; do ramet network create --subnet 10.5.0.0/24 --internal $side > /dev/null; done
                serve l --network left; serve l2 --network left --ip 10.5.0.3; serve r --network right; serve r2 --network right --ip 10.5.0.4
                try l tcp 10.5.0.3 7; try l tcp 10.5.0.4 7; try l tcp r2 7; try r tcp l2 7; try r tcp r2 7
                """));
    }

    @Slow
    @Test
    void aGuestWithTwoCardsRoutesBetweenInternalNetworks() {
        assertEquals("10.1.0.254/24 10.2.0.254/24\n10.1.0.2\nclosed\nclosed\n0\n10.1.0.1\n192.0.2.2", WORLD.text("""
                for n in 1 2; do ramet network create --subnet 10.$n.0.0/24 --internal lan$n > /dev/null; done
                serve router --privileged --network lan1:ip=10.1.0.254 --network lan2:ip=10.2.0.254
                serve client --privileged --network lan1 -p 7; serve server --privileged --network lan2
                ramet exec router sh -c 'echo $(ip -4 -o address | awk "/eth/ { print \\$4 }"); echo 1 > /proc/sys/net/ipv4/ip_forward'
                ramet exec client ip route add default via 10.1.0.254; ramet exec server ip route add default via 10.2.0.254
                try client tcp 10.2.0.2 7
                ramet exec client ip route replace default via 10.1.0.1; : > queries
                try client tcp 203.0.113.10 80; try client tcp good.test 80; grep -c good.test queries || true
                net-probe tcp $(ramet port client 7)
                serve both --network rootless --network lan1; try both tcp only4.test 80
                """));
    }

    @Test
    void mistakesAreNamed() {
        WORLD.text("""
                ramet network create --subnet 10.5.0.0/30 tiny; ramet network create --subnet 10.5.0.0/24 --internal twin
                ramet run -d --name a --network tiny oci:probe sleep 1000
                """);
        Map.ofEntries(
                        Map.entry("network create bridged", "the name of a network mode"),
                        Map.entry("network create tiny", "exists already"),
                        Map.entry("network create ../up", "not a network's name"),
                        Map.entry("network create --subnet 127.0.0.0/24 x", "loopback"),
                        Map.entry("network create --subnet 10.1/24 x", "not an IP address"),
                        Map.entry(
                                "network create --subnet 10.1.0.0/24 --gateway 10.2.0.1 x",
                                "not the address of a host"),
                        Map.entry("network rm tiny", "has the VMs a"),
                        Map.entry("run --network absent oci:probe true", "no network or network mode \"absent\""),
                        Map.entry("run --network tiny oci:probe true", "no free address"),
                        Map.entry("run --network tiny --ip 10.5.0.2 oci:probe true", "another VM has the address"),
                        Map.entry("run --network twin --ip 10.5.0.1 oci:probe true", "is the gateway"),
                        Map.entry("run --network tiny,twin oci:probe true", "overlaps"),
                        Map.entry("run --network twin --allow good.test oci:probe true", "needs a way out"),
                        Map.entry("run --allow https://good.test oci:probe true", "is a URL"),
                        Map.entry("run --allow 'a b; flush' oci:probe true", "not a host name"),
                        Map.entry("run --egress allow --allow good.test oci:probe true", "use --egress deny"),
                        Map.entry("run --forward-localhost 80 -p 80 oci:probe true", "both published and forwarded"),
                        Map.entry("events --filter event=nothing", "is no filter"))
                .forEach((command, cause) -> WORLD.run("ramet " + command).assertRefused(cause));
        assertEquals("tiny\n[]", WORLD.text("ramet network rm -f tiny; ramet ls -a --json"));
    }

    @Test
    void aPolicyPassesOnlyWhatItNamesInTheVmAndItsClones() {
        String verdicts = """
                a.good.test:80 yes
                b.c.good.test:81 no
                good.test:80 no
                notgood.test:80 no
                bad.test:80 no
                203.0.113.20:81 yes
                203.0.113.20:80 no
                [2001:db8:f::20]:80 no
                [2001:db8:f::20]:81 yes
                """;
        assertEquals(verdicts.repeat(3).strip(), WORLD.text("""
                serve a --egress deny --allow '*.GOOD.test:80' --allow 203.0.113.16/28:81 --allow '[2001:db8:f::20]:81'
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name b > /dev/null; ramet pool set s 1; ramet clone s --name c > /dev/null
                for vm in a b c; do
                  while read -r target _; do [ "$(try $vm tcp $target)" = closed ] && echo "$target no" || echo "$target yes"; done <<'END'
                %sEND
                done
                """.formatted(verdicts)));
    }

    @Test
    void dnsIsNoWayOutAndRefusalsAreEvents() {
        assertEquals("""
                closed
                closed
                closed
                closed
                0
                egress-refused a dns secret.bad.test
                egress-refused a tcp 192.0.2.1:53
                egress-refused a tcp [2001:db8:f::10]:80
                egress-refused a udp 192.0.2.1:53""", WORLD.text("""
                serve a --privileged --allow only4.test; : > queries
                ramet events --filter vm=a --since 0s > streamed & trap "kill $!" EXIT
                try a tcp secret.bad.test 80; try a udp 192.0.2.1 53; try a tcp 192.0.2.1 53; try a tcp 2001:db8:f::10 80
                ramet exec a nslookup -type=txt secret.bad.test > /dev/null || true; grep -c secret queries || true
                eventually grep -q 2001 streamed
                ramet events --stream=false --filter event=egress-refused --filter vm=$(field a id) | cut -d' ' -f2- | sort -u
                """));
    }

    @Slow
    @Test
    void namesCloseWithoutTheDaemonAndAllTrafficWithoutTheGate() {
        assertEquals("192.0.2.2 192.0.2.2\nclosed 192.0.2.2\n192.0.2.2 192.0.2.2\nclosed closed", WORLD.text("""
                serve a -p 80 --allow only4.test:80 --allow 203.0.113.20
                ramet exec a sh -ec 'mkdir -p /w/cgi-bin; cd /w/cgi-bin; httpd -h /w
                  printf "#!/bin/sh\\necho; echo \\$(net-probe tcp 203.0.113.10 80) \\$(net-probe tcp 203.0.113.20 80)" > ask; chmod +x ask'
                at=$(ramet port a 80); ask() { curl -s $at/cgi-bin/ask; }
                try a tcp only4.test 80 > /dev/null; ask
                ramet daemon stop; ask
                ramet daemon start; eventually eval '! ask | grep closed'; ask
                kill -9 $(pgrep -P $(ps -o ppid= -p $(field a pid)) -f 'ramet-gate services')
                eventually eval 'try a tcp 203.0.113.20 80 | grep closed'; ramet exec a /w/cgi-bin/ask | tail -1
                """));
    }

    @Test
    void anImportedSnapshotKeepsItsPolicyButOpensNothingOfTheHost() {
        assertEquals("closed\nclosed\n192.0.2.2", WORLD.text("""
                serve a --forward-localhost 8001 --allow only4.test:80; ramet snapshot create a --tag s > /dev/null
                ramet snapshot export s s.file > /dev/null; ramet snapshot import s.file --tag t > /dev/null; ramet clone t --name b > /dev/null
                try b tcp 10.0.2.2 8001; try b tcp 203.0.113.20 80; try b tcp only4.test 80
                """));
    }

    @Test
    void eventsTellAVmsLife() {
        assertEquals("create oci:probe\nstart\npause\nunpause\nexit status 137\nremove", WORLD.text("""
                serve life; for verb in pause unpause kill rm; do ramet $verb life > /dev/null; done; ramet daemon stop
                ramet events --since 10m --stream=false --filter vm=life | cut -d' ' -f2,4-
                """));
    }
}
