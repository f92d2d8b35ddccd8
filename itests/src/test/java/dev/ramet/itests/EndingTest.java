package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** How a VM comes to its end: stop signals, terms, and forks that meet either. */
class EndingTest {
    private static final String TRAPS = """
            traps='trap "exit 2" INT; trap "exit 15" TERM; echo ready; while :; do sleep 0.1; done'
            gone() { not ramet inspect $1; }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    @Test
    void theStopSignalHoldsOnEveryFrontEndAndInClones() {
        HOST.assumeDocker();
        assertEquals("2 2 2 2 15", HOST.text(TRAPS + """
                export DOCKER_HOST=unix://$(docker_socket); quietly docker pull -q builtin/busybox
                for vm in a b; do quietly docker run -d --name $vm --stop-signal INT builtin/busybox sh -c "$traps" 2> /dev/null; done
                quietly ramet run -d --name c --stop-signal INT builtin/busybox sh -c "$traps"
                for vm in a b c; do eventually logged $vm ready; done; clone=$(ramet fork a)
                quietly ramet stop a $clone; quietly docker stop c; quietly docker stop --signal TERM b
                echo $(ramet wait a) $(ramet wait $clone) $(ramet wait c) $(docker inspect -f '{{.State.ExitCode}}' a) $(ramet wait b)
                """));
    }

    @Slow
    @Test
    void aForkInheritsItsSourcesOwnerAndExpiry() {
        assertEquals("", HOST.text(TRAPS + """
                sleep 9999 > /dev/null 2>&1 & owner=$!; trap "kill $owner 2> /dev/null || true" EXIT
                quietly ramet run -d --name a --owner $owner --ttl 1h -v /data builtin/busybox sleep 9999
                fork=$(ramet fork a); [ $(field a expires) != null ]; is $fork expires $(field a expires)
                brief=$(ramet fork $fork --ttl 5s); eventually gone $brief
                quietly ramet snapshot create a --tag s; clone=$(ramet clone s); is $clone expires null
                ramet daemon stop; kill $owner; wait $owner || true; eventually gone a; eventually gone $fork
                is $clone status running; ramet volume ls -q
                """));
    }

    @Test
    void aGroupExpiresWithItsForksAndLeavesOthersTheirNetwork() {
        assertEquals("visitor", HOST.text(TRAPS + """
                sleep 9999 > /dev/null 2>&1 & owner=$!; trap "kill $owner 2> /dev/null || true" EXIT
                echo 'services: {s: {image: builtin/busybox, command: sleep 9999}}' > one.yaml
                for group in g h; do quietly ramet up -f one.yaml --name $group --owner $owner; done
                quietly ramet fork g-s; quietly ramet run -d --name visitor --network h_default builtin/busybox sleep 9999
                no_groups() { [ -z "$(ramet group ls -q)" ]; }; kill $owner; eventually no_groups
                fails 'no network' ramet network inspect g_default
                field $(ramet ls -aq) name; quietly ramet network rm -f h_default
                """));
    }

    @Test
    void aForkThatMeetsARemovalGivesALiveCloneOrAnError() {
        assertEquals("", HOST.text(TRAPS + """
                quietly ramet run -d --name first builtin/busybox sh -c "$traps"; eventually logged first ready
                quietly ramet snapshot create first --tag s; quietly ramet rm -f -t 0 first
                for delay in 0 0.01 0.03 0.1 0.2 0.25; do for grace in 0 10; do
                  source=$(ramet clone s); { sleep $delay; quietly ramet rm -f -t $grace $source; } & removal=$!
                  status=0; fork=$(ramet fork $source 2> said) || status=$?; wait $removal
                  if [ $status = 0 ]; then ramet exec $fork sleep 0.2; quietly ramet rm -f -t 0 $fork; else [ $status = 125 ]; fi
                done; done
                """));
    }
}
