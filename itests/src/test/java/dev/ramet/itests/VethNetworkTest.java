package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.World;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The modes that need root: bridged and routed. */
class VethNetworkTest {
    @RegisterExtension
    @Order(1)
    static final TestHost HOST = TestHost.asThisUser();

    @RegisterExtension
    @Order(2)
    static final World WORLD = new World(HOST);

    @Test
    void aClientBeyondTheHostKeepsItsAddressAndUdpFollowsANewVm() {
        assertEquals("192.0.2.1\n192.0.2.1\n192.0.2.1\n172.30.0.2 172.30.0.6", WORLD.text("""
                ask() { echo | outside socat -T 3 - UDP:192.0.2.2:17007,sourceport=5000; }
                serve a --network bridged -p 0.0.0.0:17007:7,0.0.0.0:17007:7/udp; first=$(address a)
                outside net-probe tcp 192.0.2.2 17007; ask
                ramet rm -f -t 0 a > /dev/null; serve filler --network bridged; serve b --network bridged -p 0.0.0.0:17007:7/udp
                ask; echo $first $(address b)
                """));
    }

    /** A second network hangs on the host, and the world has a route to it. Datagrams that arrive there are counted. */
    @Slow
    @Test
    void theHostForwardsForVmsAloneAndOnlyWhileThereAreAny() {
        assertEquals("192.0.2.2\nown\n0\n192.0.2.2\n0\n2\n2\n1 1", WORLD.text("""
                unshare --net sleep 1000 &> /dev/null & behind=$!; eventually test ! /proc/$behind/ns/net -ef /proc/self/ns/net
                within() { nsenter --target $behind --net "$@"; }
                all='/proc/sys/net/ipv4/ip_forward /proc/sys/net/ipv6/conf/all/forwarding'
                trap 'ip link delete side; kill $behind; echo 0 | tee $all > /dev/null; echo 1 | tee /proc/sys/net/ipv6/conf/*/accept_ra > /dev/null' EXIT
                ip link add side type veth peer name eth0 netns $behind; ip link set side up; within ip link set eth0 up
                ip address add 10.7.0.1/24 dev side; ip address add 2001:db8:7::1/64 dev side nodad
                within ip address add 10.7.0.2/24 dev eth0; within ip address add 2001:db8:7::2/64 dev eth0 nodad
                within nft 'add table inet watch; add counter inet watch seen; add chain inet watch in { type filter hook input priority 0; }
                  add rule inet watch in udp dport 9 counter name seen'
                outside ip route replace 10.7.0.0/24 via 192.0.2.2; outside ip route replace 2001:db8:7::/64 via 2001:db8:1::2
                crossing() { for to in 10.7.0.2 2001:db8:7::2; do outside bash -c "echo > /dev/udp/$to/9"; done; sleep 1
                  within nft reset counter inet watch seen | sed -n 's/.*packets \\([0-9]*\\).*/\\1/p'; }
                switches() { grep . /proc/sys/net/ipv?/conf/*/forwarding; nft list ruleset; }; before=$(switches)

                serve a --network bridged; serve b --network routed
                try a tcp 203.0.113.10 80; [ "$(try b tcp 2001:db8:f::10 80)" = "$(address b)" ]; echo own; crossing
                ramet rm -f -t 0 b > /dev/null; try a tcp 203.0.113.10 80
                vmm=$(field a pid); ramet daemon stop; kill -9 $vmm; eventually test ! -e /proc/$vmm; eventually is a status exited
                eventually eval '[ "$(switches)" = "$before" ]'; crossing

                # Whoever has the host forward meanwhile is not overruled.
                serve c --network routed; echo 1 | tee $all > /dev/null; serve d --network routed; crossing
                ramet rm -f -t 0 c d > /dev/null; crossing; echo $(cat $all)
                """));
    }

    @Test
    void subnetsThatTheHostRoutesAreAvoided() {
        assertEquals("172.30.1.2\n10.213.0.2\n192.0.2.2", WORLD.text("""
                ip route add 172.30.0.0/24 via 192.0.2.1 table 52; trap 'ip route flush table 52' EXIT
                serve a --network bridged; address a
                ip route add 172.16.0.0/12 via 192.0.2.1 table 52
                serve b --network bridged; address b; try b tcp only4.test 80
                """));
    }

    @Slow
    @Test
    void doctorSaysWhatADroppingFirewallMustAllow() {
        assertEquals("closed\n10.0.2.2\n192.0.2.2\n0", WORLD.text("""
                nft 'add table inet wall; add chain inet wall onward { type filter hook forward priority 0; policy drop; }'
                trap 'nft delete table inet wall' EXIT
                serve a --network bridged -p 7; try a tcp 203.0.113.10 80; net-probe tcp $(ramet port a 7)
                eval "$(ramet doctor | grep -A1 "bridged's way out" | sed -n 's/^ *Fix: //ip')"
                try a tcp 203.0.113.10 80; ramet doctor | grep -c 'firewall drops' || true
                """));
    }

    @Test
    void aRoutedGuestAndItsCloneAreEachReachedAtAnAddressOfTheirOwn() {
        assertEquals("2001:db8:1::77\n" + "own\n2001:db8:1::1\n".repeat(3) + "3\nclosed\nallowed", WORLD.text("""
                serve a --network routed --ipv6-address 2001:DB8:1:0::77; address a
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name b > /dev/null; ramet pool set s 1; ramet clone s --name c > /dev/null
                for vm in a b c; do
                  [ "$(try $vm tcp 2001:db8:f::10 80)" = "$(address $vm)" ] && echo own
                  outside net-probe tcp $(address $vm) 7
                done
                for vm in a b c; do ramet exec $vm ip -6 -o address show dev eth0 | awk '{ print $4 }'; done | sort -u | grep -c '^2001:db8:1:.*/128'
                try b tcp 2001:db8:1::77 7
                serve d --network routed --allow '[2001:db8:1::77]:7'; [ "$(try d tcp 2001:db8:1::77 7)" = "$(address d)" ] && echo allowed
                """));
    }

    @Slow
    @Test
    void ofTwoDaemonsOneGetsAnAddress() {
        assertEquals("1\n2001:db8:1::1\n2", WORLD.text("""
                other() { RAMET_HOME=$PWD/other ramet "$@"; }
                trap 'other pool prune; other rm -af -t 0 > /dev/null; other daemon stop' EXIT
                other run --rm oci:probe true
                fixed='run -d --name a --network routed --ipv6-address 2001:db8:1::99 oci:probe net-probe serve :: 7'
                { ramet $fixed || true & other $fixed || true & wait; } 2>&1 | grep -c 'another VM, or the host itself, has'
                eventually eval 'outside net-probe tcp 2001:db8:1::99 7 | grep 2001'; outside net-probe tcp 2001:db8:1::99 7
                small='run -d --network routed --ipv6-prefix 2001:db8:1::100/126 oci:probe sleep 1000'
                ramet $small > /dev/null & other $small > /dev/null; wait $!; ip -6 route | grep -c '^2001:db8:1::10[23] '
                fails 'no address of' ramet $small
                """));
    }

    @Test
    void badAddressesAreNamed() {
        Map.of(
                        "--network routed --ipv6-address 2001:db8:1::2", "the host itself",
                        "--network routed --ipv6-address 2001:db8:1::1", "its routers'",
                        "--network routed --ipv6-prefix fe80::/64", "not a range of global",
                        "--network routed --ipv6-prefix 10.0.0.0/8", "--ipv6-prefix takes",
                        "--network routed --ipv6-prefix 2001:db8:2::/64 --ipv6-address 2001:db8:1::9",
                                "not in the prefix",
                        "--network bridged --ipv6-prefix 2001:db8:2::/64", "does not go with the network mode bridged")
                .forEach((options, cause) ->
                        WORLD.run("ramet run " + options + " oci:probe true").assertRefused(cause));
    }

    @Slow
    @Test
    void killsAtRandomPointsLeaveNothing() {
        int starts = 50;
        WORLD.run("""
                ramet network create lan; RANDOM=6
                modes=('routed --ipv6-address 2001:db8:1::55' 'bridged -p 0.0.0.0:17007:7/udp' 'lan --ip 10.89.0.55 --allow good.test' 'bridged --network lan')
                for mode in "${modes[@]}"; do ramet run --rm --network $mode oci:probe true; done
                of_this_home() { for pid in $(pgrep "$1"); do [[ $(readlink /proc/$pid/cwd) != "$RAMET_HOME"/* ]] || echo $pid; done; }
                for ((start = 0; start < %d; start++)); do
                  daemon=$(ramet ls > /dev/null; daemon_pid)
                  ramet run -d --network ${modes[start %% 4]} oci:probe sleep 1000 & sleep 0.$(printf %%03d $((RANDOM %% 500)))
                  case $((RANDOM %% 4)) in
                    0) victims=$daemon ;; 1) victims=$(of_this_home qemu) ;; 2) victims=$(of_this_home keeper) ;; 3) victims="$daemon $(of_this_home keeper)" ;;
                  esac
                  kill -9 $victims || true; wait $! || true
                  # Some are left to a daemon that dies as it removes them.
                  if ((start %% 3 == 0)); then daemon=$(ramet ls > /dev/null; daemon_pid); ramet rm -af -t 0 & sleep 0.0$((RANDOM %% 10)); kill -9 $daemon; wait $! || true; fi
                  ((start %% 4 < 3)) || { kill -9 $(of_this_home qemu) || true; }
                done
                ramet daemon stop; kill -9 $(of_this_home qemu) || true; eventually eval '[ -z "$(of_this_home keeper)" ]'; ramet ls
                """.formatted(starts), Duration.ofMinutes(20)).text();
        WORLD.assertUntouched();
        assertEquals(List.of(), HOST.vmProcesses());
        assertEquals("2001:db8:1::1", WORLD.text("""
                ramet rm -a > /dev/null; serve a --network routed --network lan:ip=10.89.0.55 --ipv6-address 2001:db8:1::55 -p 0.0.0.0:17007:7/udp
                outside net-probe tcp 2001:db8:1::55 7
                """));
    }
}
