package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Anonymous volumes, filling from the image, and renaming. */
class VolumeTest {
    /** Its VOLUME holds a file of another user, with a capability, and a hard link to it. */
    private static final String IMAGE = """
            mkdir -p seed/data/inner seed/app/keep; echo seeded > seed/data/file; echo image > seed/app/keep/f
            ln seed/data/file seed/data/inner/link; chmod 750 seed/data
            unshare --map-root-user sh -ec 'setfattr -n user.note -v kept seed/data/file
              tar -C seed --xattrs --owner 1000 --group 50 -cf seed.tar data app'
            umoci raw add-layer --image toolbox:latest --tag volume seed.tar
            umoci config --image toolbox:volume --config.volume /data/
            skopeo copy -q oci:toolbox:volume docker-archive:volume.tar:volume:1; quietly ramet image load -i volume.tar
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @BeforeAll
    static void makeTheImage() {
        TestImages.toolbox(HOST);
        HOST.text(IMAGE);
    }

    @AfterEach
    void removeVolumes() {
        HOST.text("ramet rm -f -t 0 -a; ramet volume prune -a");
    }

    @Test
    void anImagesVolumeIsFilledFromItAndOutlivesItsVm() {
        assertEquals("""
                750 1000:50 2 kept
                seeded mine
                kept by rm
                seeded mine
                0 after rm -v, --rm, prepare and a failed run
                0 after prune""", HOST.text("""
                count() { echo $(ramet volume ls -q | wc -l) "$@"; }
                quietly ramet run -d --name a volume:1 sleep 9999
                ramet exec a sh -c 'echo mine > /data/note; echo $(stat -c "%a %u:%g" /data) $(stat -c %h /data/file) $(/getfattr user.note /data/file)'
                quietly ramet snapshot create a --tag s; clone=$(ramet clone s)
                ramet exec $clone sh -c 'cat /data/file /data/note; echo clone > /data/note' | xargs
                volume=$(ramet volume ls -q); quietly ramet rm -f -t 0 -v $clone
                quietly ramet rm -f -t 0 a; [ "$(ramet volume ls -q)" = $volume ]; echo kept by rm
                ramet run --rm -v $volume:/old builtin/busybox cat /old/file /old/note | xargs; quietly ramet volume rm $volume
                ramet run --name b volume:1 true; quietly ramet rm -v b; ramet run --rm volume:1 true
                quietly ramet prepare volume:1 sleep 9999; fails 'Not a directory' ramet run -v /bin/busybox volume:1 true
                count after rm -v, --rm, prepare and a failed run
                ramet run --name c -v /more volume:1 true; [ -z "$(ramet volume prune)" ]; quietly ramet rm c
                [ $(ramet volume prune | wc -l) = 2 ]; count after prune
                """));
    }

    @Test
    void aVolumeCoversAShareAndIsFilledFromBeneathIt() {
        assertEquals("image\nhost\nseeded\nhost", HOST.text("""
                mkdir -p project/keep; echo host > project/keep/f
                ramet run --rm -v ./project:/app -v /app/keep volume:1 sh -c 'cat /app/keep/f; rm /app/keep/f'
                cat project/keep/f
                ramet run --rm -v ./project/keep:/data/inner/deep volume:1 cat /data/file /data/inner/deep/f
                """));
    }

    @Slow
    @Test
    void anEmptyVolumeIsFilledForANewVmOnly() {
        assertEquals("nocopy:\nseeded\nrestarted:\nseeded", HOST.text("""
                echo nocopy: $(ramet run --rm -v v:/data:nocopy volume:1 ls /data)
                ramet run --name a -v v:/data volume:1 sh -c '[ -e /once ] && echo restarted: $(ls /data) || { cat /data/file; rm -r /data/*; touch /once; }'
                quietly ramet start a; quietly ramet wait a; ramet logs a | tail -1
                ramet run --rm -v fresh:/data:ro volume:1 cat /data/file
                """));
    }

    @Slow
    @Test
    void anImageWithAVolumeKeepsItsPoolAndItsStartupSnapshot() {
        assertEquals("seeded first\nseeded second\n1 1", HOST.text("""
                for run in 1 2; do ramet run --rm volume:1 touch /data/earlier; done
                ready() { ramet pool ls | grep 'automatic *2/2'; }; eventually ready
                ramet run --trace --name a volume:1 sh -c 'ls /data/earlier || echo first > /data/note' 2> trace
                grep -q 'take a VM from the pool' trace; first=$(ramet volume ls -q)
                ramet run --trace --rm --cap-add NET_ADMIN volume:1 cat /data/file 2> trace > other; grep -q 'from the pool' trace
                echo $(cat other) $(ramet run --rm -v $first:/v builtin/busybox cat /v/note); quietly ramet rm -v a
                warm() { ramet run --name $1 --wait --startup-snapshot --health-cmd 'cat /data/id' volume:1 sh -c 'echo $RANDOM$RANDOM > /data/id; exec sleep 9999'; }
                quietly warm b; id=$(ramet exec b cat /data/id); quietly ramet rm -f -t 0 -v b
                quietly warm c; ramet exec c sh -c 'echo second > /data/note'; quietly ramet rm -f -t 0 c
                read_back() { ramet run --rm -v $(ramet volume ls -q):/v builtin/busybox "$@"; }
                read_back cat /v/file /v/note | xargs; echo $(ramet volume ls -q | wc -l) $(read_back grep -cx $id /v/id)
                """));
    }

    @Test
    void aRenamedVmAnswersToItsNewNameAlone() {
        assertEquals("new\nhello", HOST.text("""
                quietly ramet network create names
                quietly ramet run -d --name old --network names builtin/busybox sh -c 'echo hello > /tmp/index.html; httpd -f -h /tmp'
                quietly ramet run -d --name other --network names builtin/busybox sleep 9999
                fails 'is in use' ramet rename old other; fails 'not a valid name' ramet rename old ../up
                ramet rename old new; ramet daemon stop; fails 'no VM has' ramet inspect old
                ramet exec other wget -qO- new; not ramet exec other wget -qO- old 2> /dev/null
                quietly ramet network rm -f names
                """));
    }
}
