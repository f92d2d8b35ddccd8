package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The real 0.1.0 fills a home, and this build takes it over while its VMs run. */
@Slow
class UpgradeTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String WITH_THE_OLD_RELEASE = """
        ramet daemon stop; rm -rf "$RAMET_HOME"; mkdir -m 700 "$RAMET_HOME" folder; cp -a "$OLD/cache" old-cache
        export PATH=$OLD/ramet/bin:$PATH RAMET_CACHE=$PWD/old-cache RAMET_JAVA_OPTIONS=; BOX='-m 192m builtin/busybox'
        echo from the host > folder/note; ramet volume create --size 16m data
        ramet run -d --name web -p 8080:80 -v data:/data -v ./folder:/folder $BOX sh -c 'echo started; exec httpd -f -h /'
        ramet exec web sh -c 'echo in memory > /dev/shm/note; echo on disk > /note; echo in the volume > /data/note; sync'
        ramet run -d --name source -p 80 $BOX httpd -f -h /; ramet exec source sh -c 'echo warm > /dev/shm/note'
        ramet snapshot create source --tag warm; ramet snapshot export warm warm.ramet; ramet rm -f -t 0 source
        ramet clone warm --name copy; ramet exec copy sh -c 'echo diverged > /dev/shm/note'; ramet pool set warm 1
        echo 'services: {a: &s {image: builtin/busybox, command: httpd -f -h /dev/shm, mem_limit: 192m}, b: *s}' > compose.yaml
        ramet up -f compose.yaml --name pair; ramet exec pair-b sh -c 'echo from b > /dev/shm/note'
        ramet group snapshot pair --tag both; ramet group export both both.ramet
        ramet ls --json | grep '"pid"' | sort > pids
        """;

    @Test
    void whatTheFirstReleaseRanAndStoredCarriesOver() throws IOException {
        assumeTrue(
                Result.of(new ProcessBuilder("git", "-C", Checkout.ROOT.toString(), "cat-file", "-e", "cbba23e"))
                                .status()
                        == 0,
                "this checkout lacks the history that has 0.1.0");
        HOST.setVariable("OLD", TestImages.firstRelease());
        HOST.run(WITH_THE_OLD_RELEASE, Duration.ofMinutes(15)).text();
        assertEquals(
                """
        the same 4 VMMs, under a new daemon
        in memory
        on disk in the volume from the host
        started
        diverged
        pooled: warm
        diverged again
        from b
        from b in a copy
        warm from the file
        from b from the file
        on disk in the volume""",
                HOST.run(
                                """
        export RAMET_CACHE=$PWD/old-cache; cp -an "$NEW_CACHE/." old-cache
        fails 'ramet daemon stop' ramet ls; ramet daemon stop
        ramet ls --json | grep '"pid"' | sort | diff - pids >&2; quietly ramet secret ls; echo the same $(wc -l < pids) VMMs, under a new daemon
        busybox wget -qO- 127.0.0.1:8080/dev/shm/note; echo $(ramet exec web cat /note /data/note /folder/note); ramet logs web
        ramet exec copy cat /dev/shm/note
        ramet pool ls | quietly grep '^warm '; echo pooled: $(ramet exec $(ramet clone warm) cat /dev/shm/note)
        quietly ramet snapshot create copy --tag later; echo $(ramet exec $(ramet clone later) cat /dev/shm/note) again
        ramet exec pair-a wget -qO- b/note
        quietly ramet group clone both --name twin; echo $(ramet exec twin-a wget -qO- b/note) in a copy
        quietly ramet snapshot import warm.ramet --tag imported; echo $(ramet exec $(ramet clone imported) cat /dev/shm/note) from the file
        quietly ramet group import both.ramet --tag brought; quietly ramet group clone brought --name third; echo $(ramet exec third-a wget -qO- b/note) from the file
        quietly ramet restart -t 0 web; echo $(ramet exec web cat /note /data/note)
        quietly ramet rm -f -t 0 web; quietly ramet volume rm data; quietly ramet pool set warm 0
        """.replace(
                                                "$NEW_CACHE",
                                                Checkout.WORK.resolve("cache").toString()),
                                Duration.ofMinutes(15))
                        .text());
    }
}
