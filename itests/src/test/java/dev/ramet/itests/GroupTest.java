package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Groups, with real guests. How files are read has unit tests. */
class GroupTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor().withUsersDefaultSize();

    /** The client holds one connection to the server, which answers each line with its own note. */
    private static final String PAIR = """
        cat > compose.yaml <<'END'
        x-small: &small {image: builtin/busybox, mem_limit: 128m}
        services:
          server:
            <<: *small
            command: [nc, -ll, -p, "7", -e, sh, -c, 'while read line; do echo $$line $$(cat /note); done']
            healthcheck: {test: test -e /note || echo source > /note; echo | nc localhost 7}
            ports: ["7"]
            networks: {lan: {ipv4_address: 10.9.0.7, aliases: [echo]}}
            x-ramet: {restore_hook: [sh, -c, 'echo $$RAMET_GROUP $$OWN > /note']}
          client:
            <<: *small
            command: sh -c 'mkfifo /in; exec 3<> /in; exec nc echo 7 <&3 > /out'
            depends_on: {server: {condition: service_healthy}}
            networks: [lan]
        networks:
          lan: {ipam: {config: [subnet: 10.9.0.0/24]}}
        END
        ask() { ramet exec $1-client sh -c "echo $2 > /in"; eventually ramet exec $1-client grep -q "^$2" /out; ramet exec $1-client grep "^$2" /out; }
        at() { local at=$(ramet port $1-server 7); echo $2 | busybox nc ${at%:*} ${at#*:}; }
        ramet up --name g --wait > /dev/null; eventually ramet exec g-client test -e /out
        """;

    @AfterEach
    void nothingIsLeft() {
        assertEquals("", HOST.text("""
        for group in $(ramet group ls -q); do ramet down -t 0 -v $group > /dev/null; done
        for tag in $(ramet group ls --snapshots -q); do ramet snapshot rm $tag > /dev/null; done
        ramet ls -aq; ramet network ls -q; ramet volume ls -q; find "$RAMET_HOME/groups" -type f
        """));
    }

    @OnBothEngines
    void copiesCarryOnTheirConnectionsAndNeverMeet(String engine) {
        Checkout.assumeFullUnless(engine.equals("gvisor"));
        HOST.use(engine);
        assertEquals("""
        before source
        c-1
        c-2
        after source
        after c-1
        after c-2
        server client 10.9.0.7
        outside ada key
        127.0.0.2
        again ada key
        same port
        0""", HOST.text(PAIR + """
        ask g before; ramet group snapshot g --tag s > /dev/null; ramet group clone s -n 2 --name c
        for group in g c-1 c-2; do ask $group after; done
        echo $(ramet exec c-2-server hostname) $(ramet exec c-2-client sh -c 'hostname; nslookup -type=a server | sed -n "s/^Address: //p"')
        ramet down -t 0 g c-1 > /dev/null
        ramet group clone s --name ada -e OWN=key --host-ip 127.0.0.2 > /dev/null; at ada outside; port=$(ramet port ada-server 7); echo ${port%:*}
        ramet exec ada-server sh -c 'echo wrecked > /note; touch /mess'; ramet kill ada-client > /dev/null; kill -9 $(daemon_pid)
        ramet group reset ada > /dev/null; ask ada again; [ $(ramet port ada-server 7) = $port ] && echo same port
        ramet exec ada-server sh -c 'ls / | grep -c mess || true'
        """));
        HOST.run("ramet snapshot rm s").assertRefused("has copies (ada, c-2)");
        HOST.run("ramet group clone s -n 3 --name c").assertRefused("the group c-2 exists");
        HOST.run("ramet group clone s --host-ip 192.0.2.1").assertRefused("cannot publish on 192.0.2.1");
        assertEquals("ada c-2", HOST.text("ramet group ls -q | xargs"));
        assertEquals("gone\ngone", HOST.text("""
        none() { [ -z "$(ramet group ls -q; ramet ls -aq)" ]; }
        ramet down -t 0 ada c-2 > /dev/null; ramet group clone s --ttl 1s > /dev/null; eventually none; echo gone
        sleep 999 & owner=$!; ramet group clone s --owner $owner > /dev/null; kill -9 $(daemon_pid)
        sleep 1; [ $(ramet ls -q | wc -l) = 2 ]; kill $owner; eventually none; echo gone
        """));
    }

    /** Every line that the server has echoed in a copy is one that its client has sent, once and in order. */
    @OnBothEngines
    void aCutOfABusyConnectionLosesAndRepeatsNothingAndTravels(String engine) {
        Checkout.assumeFullUnless(engine.equals("gvisor"));
        HOST.use(engine);
        assertEquals("in order\nin order\nlate there", HOST.text(PAIR + """
        ramet exec -d g-client sh -c 'i=0; until [ -e /enough ]; do echo $((i += 1)); usleep 5000; done > /in'
        eventually ramet exec g-client grep ^20 /out; ramet group snapshot g --tag s > /dev/null; ramet group clone s --name c > /dev/null
        for group in g c; do
            ramet exec $group-client sh -c 'sleep 0.5; touch /enough; sleep 0.2'; ask $group end > /dev/null
            ramet exec $group-client grep -v end /out | awk '$1 != NR { bad = 1 } END { if (NR > 20 && !bad) print "in order" }'
        done
        ramet down -t 0 g c > /dev/null
        mkdir -p .config/containers; printf '[[registry]]\\nlocation = "127.0.0.1:15000"\\ninsecure = true\\n' > .config/containers/registries.conf
        start_registry
        ramet group push s 127.0.0.1:15000/pair:1 > /dev/null; ramet snapshot rm s > /dev/null
        ramet group pull 127.0.0.1:15000/pair:1 --tag pulled > /dev/null; ramet group clone pulled --name there > /dev/null; ask there late
        """));
        HOST.run("ramet group import compose.yaml").assertRefused("no group's snapshot");
    }

    @Slow
    @Test
    void aSnapshotDoesNotLeaveOutAServiceThatIsRestarting() {
        HOST.text("""
        cat > flapping.yaml <<'END'
        services:
          steady: {image: builtin/busybox, mem_limit: 128m, command: sleep 999}
          brief: {image: builtin/busybox, mem_limit: 128m, command: "true", restart: always}
        END
        quietly ramet up -f flapping.yaml --name g
        in_a_long_pause() { [ $(field g-brief restarts) -ge 5 -a $(field g-brief status) = restarting ]; }; eventually in_a_long_pause
        fails 'g-brief is restarting' ramet group snapshot g --tag s
        """);
    }

    @Test
    void anOrdinaryFileRunsAsItSays() {
        assertEquals("""
        migrated shared
        1000 box /tmp from-dot-env from file 2
        0000000080041 1 1234567
        migrated migrated
        app main""", HOST.text("""
        mkdir -p shop/site; cd shop; echo shared > site/page; echo 'WORD=from-dot-env' > .env; echo 'FILED="from file"' > app.env
        cat > compose.yaml <<'END'
        services:
          migrate:
            image: builtin/busybox
            mem_limit: 128m
            entrypoint: [sh, -c]
            command: [echo migrated >> /site/log]
            volumes: [./site:/site]
          app:
            image: builtin/busybox
            command: sleep 999
            user: "1000"
            hostname: box
            working_dir: /tmp
            cpus: 2
            mem_limit: 128m
            environment: {WORD: $WORD}
            env_file: app.env
            volumes: [./site:/site:ro, data:/data]
            depends_on: {migrate: {condition: service_completed_successfully}}
          main:
            image: builtin/busybox
            command: sleep 999
            mem_limit: 128m
            cap_add: [NET_ADMIN]
            sysctls: {net.ipv4.ip_forward: 1, kernel.shmmax: 1234567}
        volumes:
          data:
        END
        ramet up --wait > /dev/null
        ramet exec shop-app sh -c 'echo $(cat /site/log /site/page); echo $(id -u) $(hostname) $PWD $WORD $FILED $(nproc); cp /site/log /data'
        ramet exec shop-main sh -ec 'ip route add 10.200.0.0/24 dev eth0; echo $(sed -n "s/^CapEff:.\\(.............\\).*/\\1/p" /proc/self/status) $(sysctl -n net.ipv4.ip_forward kernel.shmmax)'
        ramet down -t 0 shop > /dev/null; ramet up > /dev/null; echo $(ramet exec shop-app cat /data/log) $(tail -n +2 site/log)
        ramet group snapshot shop > /dev/null; ramet group ls --snapshots | awk 'NR == 2 { print $2, $3 }' | tr -d ,
        """));
    }

    @Test
    void aGroupStartsWholeOrNotAtAll() {
        String file = """
        cat > broken.yaml <<'END'
        services:
          first: {image: builtin/busybox, mem_limit: 128m, command: sleep 999, volumes: ['data:/data']}
          second: {image: builtin/busybox, mem_limit: 128m, depends_on: [first], healthcheck: {test: 'false'}, command: %s}
        volumes: {data: }
        END
        """;
        String nothing = "ramet group ls -q; ramet ls -aq; ramet network ls -q; ramet volume ls -q";
        HOST.run(file.formatted("sh -c 'echo no settings; exit 3'") + "ramet up -f broken.yaml --name b --wait")
                .assertRefused(
                        "the service second: the VM b-second exited with status 3 before it was healthy\nThe end of its output:\n  no settings");
        assertEquals("", HOST.text(nothing));
        assertEquals("", HOST.text(file.formatted("sleep 999") + """
        none() { [ -z "$(%s)" ]; }
        for victim in '$!' '$(daemon_pid)'; do
            ramet up -f broken.yaml --name b --wait 2> /dev/null & eventually is b-second status running
            eval "kill -9 $victim"; eventually none
        done
        """.formatted(nothing)));
        HOST.run("ramet run -d --name b-first builtin/busybox sleep 999; ramet up -f broken.yaml --name b")
                .assertRefused("a VM is already named b-first");
        assertEquals("running", HOST.text("field b-first status; ramet rm -f -t 0 b-first > /dev/null"));
    }
}
