package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What becomes in a clone of its source's open connections, and of its edits to the files that Ramet renews. */
class InheritanceTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** {@code hold NAME ...} waits on a connection, and the file {@code /held/NAME} says how that stands. */
    private static final String HOLD = """
            mkdir -p built; [ -e built/hold ] || musl-gcc -static -Wall -Werror -o built/hold '%s/itests/src/test/c/hold.c'
            held() { ramet exec $1 sh -c 'cd /held; for name in *; do echo $name=$(cat $name); done' | xargs; }
            holds() { [ "$(held $1)" = "$2" ]; }
            """.formatted(Checkout.ROOT);

    @Test
    void connectionsToTheOutsideAreResetAndThoseWithinStay() {
        assertEquals("""
                accepted=reset forwarded=reset loopback=open loopback6=open outgoing=reset own-address=open queued=none
                accepted=open forwarded=open loopback=open loopback6=open outgoing=open own-address=open queued=some""", HOST.text(HOLD + """
                trap 'kill $(jobs -p)' EXIT
                socat -u TCP-LISTEN:7000,fork,reuseaddr /dev/null &
                ramet run -d --name a -p 8000 -p 8001 --forward-localhost 7000 -v ./built:/built:ro builtin/busybox sh -c 'mkdir /held; PATH=$PATH:/built
                    hold outgoing connect %s 7000 & hold forwarded connect 127.0.0.1 7000 & hold accepted accept 0.0.0.0 8000 &
                    hold loopback pair 127.0.0.1 8002 & hold loopback6 pair ::1 8003 & hold own-address pair 10.0.2.15 8004 &
                    hold queued listen 127.0.0.1 8001' > /dev/null
                eventually ramet exec a sh -c 'grep waiting /held/accepted && grep none /held/queued'
                for port in 8000 8001; do socat -u TCP:$(ramet port a $port) /dev/null & done
                eventually holds a 'accepted=open forwarded=open loopback=open loopback6=open outgoing=open own-address=open queued=some'
                b=$(ramet fork a)
                eventually ramet exec $b grep none /held/queued; held $b; held a
                """.formatted(TestHost.OUTSIDE)));
    }

    @Slow
    @Test
    void aGroupsCopyKeepsOnlyTheConnectionsBetweenItsMembers() {
        assertEquals("""
                member=open stranger=reset
                member=reset stranger=reset
                member=open stranger=open
                client=open
                client=open""", HOST.text(HOLD + """
                cat > compose.yaml <<'X'
                name: g
                services:
                  server: {image: builtin/busybox, volumes: ['./built:/built:ro'], command: [sh, -c, 'mkdir /held; /built/hold client accept :: 8000']}
                  client: {image: builtin/busybox, volumes: ['./built:/built:ro'], command: sh -c 'mkdir /held; sleep 9999'}
                X
                ramet up > /dev/null
                network=$(ramet network ls | awk '/^g/ { print $1 }')
                ramet run -d --name stranger --network $network -v ./built:/built:ro builtin/busybox sh -c 'mkdir /held; /built/hold client accept 0.0.0.0 8000' > /dev/null
                eventually holds g-server client=waiting; eventually holds stranger client=waiting
                ramet exec -d g-client /built/hold member connect server 8000; ramet exec -d g-client /built/hold stranger connect stranger 8000
                eventually holds g-client 'member=open stranger=open'
                ramet group snapshot g --tag cut > /dev/null; ramet group clone cut --name copy > /dev/null; held copy-client
                alone=$(ramet fork g-client); held $alone
                held g-client; held g-server; held stranger
                ramet rm -f -t 0 stranger $alone > /dev/null; ramet down -t 0 copy > /dev/null; ramet snapshot rm cut > /dev/null
                """));
    }

    @Test
    void onlyRametsOwnLinesChange() {
        assertEquals("""
                192.0.2.1 first
                127.0.0.1\tlocalhost
                10.0.2.15\tNAME alias
                192.0.2.2 last
                nameserver 192.0.2.53
                # mine
                NAME
                0123456789abcdef0123456789abcdef
                and then:
                192.0.2.3 only
                10.0.2.15\tNAME""", HOST.text("""
                ramet run -d --name a builtin/busybox sleep 9999 > /dev/null
                ramet exec a sh -c 'echo "192.0.2.1 first
                $(sed "/^::1/d; s/$(hostname)$/& alias/" /etc/hosts)
                192.0.2.2 last" > /etc/hosts; echo nameserver 192.0.2.53 > /etc/resolv.conf
                    printf "# mine\\n$(hostname)\\n" > /etc/hostname; echo 0123456789abcdef0123456789abcdef > /etc/machine-id'
                show() { ramet exec $1 sh -c "cd /etc; sed s/\\$(hostname)/NAME/ $2"; }
                b=$(ramet fork a); show $b 'hosts resolv.conf hostname machine-id'
                ramet exec $b sh -c 'printf "192.0.2.3 only" > /etc/hosts'
                echo and then:; show $(ramet fork $b) hosts
                """));
    }
}
