package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The options that real projects give a container, as its programs see them. */
class ContainerTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withUsersDefaultSize();

    private static final String OPTIONS = """
        --init -m 100m --cpus 0.5 --pids-limit 50 --ulimit nofile=100:200 --cap-drop ALL --group-add 77 --shm-size 10m \\
        --security-opt no-new-privileges --mount type=tmpfs,target=/fast,tmpfs-size=1m --add-host far:192.0.2.1 --dns 192.0.2.2 \\
        --dns-search example.org --platform linux/amd64 --log-driver json-file --log-opt max-size=1m --stop-signal USR1 \\
        -v ./look:/look builtin/busybox sh /look
        """;

    private static final String FILES = """
        mkdir -p options; cd options
        cat > look <<'END'
        echo parent $PPID
        cd /sys/fs/cgroup; echo $(cat memory.max cpu.max pids.max); [ $(cat memory.current) -gt 0 ] || echo no usage
        echo $(ulimit -Sn) $(ulimit -Hn) $(id -G | grep -ow 77) $(awk '/^(CapEff|NoNewPrivs)/ { print $2 }' /proc/self/status)
        echo $(df -k /dev/shm /fast | awk 'NR > 1 { print $2 }')
        echo $(grep far /etc/hosts) $(sort /etc/resolv.conf)
        END
        cat > compose.yaml <<'END'
        services:
          a:
            image: builtin/busybox
            command: sh /look
            init: true
            deploy: {resources: {limits: {memory: 100m, cpus: "0.5", pids: 50}}}
            ulimits: {nofile: {soft: 100, hard: 200}}
            cap_drop: [ALL]
            group_add: ["77"]
            shm_size: 10m
            security_opt: [no-new-privileges:true]
            tmpfs: ["/fast:size=1m"]
            extra_hosts: ["far=192.0.2.1"]
            dns: 192.0.2.2
            dns_search: example.org
            network_mode: bridge
            platform: linux/amd64
            logging: {driver: json-file, options: {max-size: 1m}}
            volumes: [./look:/look]
        END
        """;

    private static final String SEEN = """
        parent 1
        104857600 50000 100000 50
        100 200 77 0000000000000000 1
        10240 1024
        192.0.2.1 far nameserver 192.0.2.2 search example.org""";

    @Test
    void theCommandLinesOptionsTakeEffect() {
        assertEquals(SEEN, HOST.text(FILES + "ramet run --rm " + OPTIONS));
    }

    @Slow
    @ParameterizedTest
    @ValueSource(
            strings = {
                "DOCKER_HOST=unix://$(docker_socket) docker run --rm " + OPTIONS,
                "quietly ramet up || true; quietly ramet wait options-a; ramet logs options-a"
            })
    void theOtherFrontEndsGiveTheSameContainer(String start) {
        HOST.assumeDocker();
        assertEquals(SEEN, HOST.text(FILES + start));
    }

    @Slow
    @Test
    void oneThatOutgrowsItsMemoryIsKilledAndThatIsReported() {
        assertEquals("137 true", HOST.text("""
            ramet run --name hog -m 64m builtin/busybox tail /dev/zero 2> said || status=$?
            grep -q 'ran out of its 64 MiB' said; echo $status $(field hog out_of_memory)
            """));
    }

    @Slow
    @Test
    void oneWithNoSizeGrowsWellPast512MiB() {
        assertEquals("grown " + Math.min(2, Runtime.getRuntime().availableProcessors()), HOST.text("""
            ramet run --rm --tmpfs /fill:size=1g builtin/busybox sh -ec 'dd if=/dev/zero of=/fill/f bs=1M count=900 2> /dev/null; echo grown $(nproc)'
            """));
    }

    @Slow
    @Test
    void aPolicyRestartsItUntilItsCountIsUsedOrAUserStopsIt() {
        assertEquals("3 2", HOST.text("""
            quietly ramet run -d --name a -m 64m --restart on-failure:2 builtin/busybox sh -c 'echo run; exit 3'
            eventually is a status exited; echo $(logged a run) $(field a restarts)
            quietly ramet run -d --name b -m 64m --restart always builtin/busybox sh -c '[ -e /again ] && exec sleep 999; touch /again'
            kill -9 $(daemon_pid); eventually runs b 'sleep 999'; quietly ramet stop -t 0 b; is b status exited
            quietly ramet run -d --name c -m 64m --restart always builtin/busybox sh -c 'exit 4'; [ $(ramet wait c) = 4 ]
            """));
    }

    @Slow
    @Test
    void theHostIsReachedOnlyWhenThatIsAskedFor() {
        assertEquals("host", HOST.text("""
            mkdir -p site; echo host > site/index.html; busybox httpd -f -p 127.0.0.1:18090 -h site & trap "kill $!" EXIT
            ramet run --rm -m 64m --add-host host.docker.internal:host-gateway builtin/busybox sh -ec \\
              'grep docker.internal /etc/hosts | cut -f 1 | cut -d " " -f 1; wget -qO- host.docker.internal:18090' > seen
            tail -n 1 seen
            not ramet run --rm -m 64m builtin/busybox timeout 5 wget -qO- host.docker.internal:18090 2> /dev/null
            not ramet run --rm -m 64m builtin/busybox timeout 5 wget -qO- $(head -n 1 seen):18090 2> /dev/null
            """));
    }

    @Slow
    @Test
    void aRunningVmJoinsAndLeavesANetwork() {
        assertEquals("b\nb", HOST.text("""
            quietly ramet network create n; quietly ramet run -d --name a -m 64m builtin/busybox sleep 999
            quietly ramet run -d --name b -h b -m 64m --network n builtin/busybox httpd -f -h /etc
            ramet network connect --alias other n a; ramet exec a wget -qO- b/hostname; quietly ramet exec b nslookup -type=a other.
            ramet network disconnect n a; not ramet exec a timeout 3 wget -qO- b/hostname 2> /dev/null
            ramet run --rm -m 64m --network n --link b:linked builtin/busybox wget -qO- linked/hostname
            quietly ramet network rm -f n; quietly ramet network create n; fails 'an earlier network' ramet network connect n a; quietly ramet network rm n
            """));
    }

    @Slow
    @Test
    void aResetKeepsItsLinks() {
        assertEquals("b", HOST.text("""
            quietly ramet network create n; quietly ramet run -d --name b -h b -m 64m --network n builtin/busybox httpd -f -h /etc
            quietly ramet run -d --name a -m 64m --network n --link b:linked builtin/busybox sleep 999
            quietly ramet snapshot create a --tag s; quietly ramet reset a --to s
            ramet exec a wget -qO- linked/hostname; quietly ramet network rm -f n
            """));
    }

    @Slow
    @Test
    void everydayCommands() {
        assertEquals("""
            a created
            echo hello
            sleep 999
            A /added
            D /bin/vi
            2 ports
            2 clone before
            before
            attached 5
            a""", HOST.text("""
            quietly ramet create --name a -i -m 64m -l kind=shell --expose 80-81 -P builtin/busybox sh -c 'read line; echo $line; sleep 999'
            ramet ps -a --filter label=kind=shell --format '{{.Names}} {{.State}}'; quietly ramet start a
            echo 'echo hello' | ramet attach a > attached & eventually grep hello attached; kill -9 $!; eventually logged a hello; ramet logs --tail 1 a
            ramet top a | grep -o 'sleep 999$' | tail -n 1
            ramet exec a sh -c 'echo before > /added; rm /bin/vi'; ramet diff a | grep -E '/added|/bin/vi'
            echo $(ramet port a | wc -l) ports
            quietly ramet snapshot create a --tag s; quietly ramet clone s --name c -e V=2 -l role=clone
            echo $(ramet exec c sh -c 'echo $V') $(ramet inspect -f '{{.Config.Labels.role}}' c) $(ramet exec c cat /added)
            port=$(ramet port c 80); ramet exec c sh -c 'echo after > /added'; quietly ramet reset c
            ramet exec c cat /added; [ $(ramet port c 80) = $port ]
            quietly ramet create --name job -m 64m builtin/busybox sh -c 'echo -n attached; exit 5'; ramet start -a job || echo " $?"
            quietly ramet container stop --ignore -t 0 c absent; ramet system df | quietly grep vms; quietly ramet system prune -f; ramet ps -a --format '{{.Names}}'
            """));
    }
}
