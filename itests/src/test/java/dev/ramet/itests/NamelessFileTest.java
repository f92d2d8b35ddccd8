package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Snapshots of a sandbox whose programs hold files that have been deleted, replaced or moved. */
class NamelessFileTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asOrdinaryUser().withGvisor();

    /** {@code holding BEFORE AFTER} starts the VM {@code a} with the first script, and {@code going_on VM} has it run the second. */
    private static final String PRELUDE = """
            rm -rf w r; mkdir -p w/d r/d; for file in {w,r}/{f,g,d/f}; do echo old > $file; done
            holding() {
                quietly ramet run -d --name a -v ./w:/w -v ./r:/r:ro -v ./probe:/probe:ro builtin/busybox sh -ec \\
                    "$1; echo ready; until [ -e /go ]; do sleep 0.1; done; $2; echo done; sleep 1000"
                eventually logged a ready
            }
            going_on() { ramet exec $1 touch /go; eventually logged $1 done; ramet logs $1 | grep -vx -e ready -e done | xargs; }
            """;

    @BeforeAll
    static void useGvisor() {
        HOST.use("gvisor");
        TestImages.probe(HOST);
    }

    @Test
    void whatTheGuestHasDeletedStaysOpenInAClone() {
        assertEquals("piped linked once twice\n".repeat(3).strip(), HOST.text(PRELUDE + """
                holding 'mkfifo /p; exec 3<> /p; echo piped >&3; echo linked > /a; ln /a /b; exec 4< /a 5> /w/t; echo once >&5; rm /p /a /w/t' \\
                    'head -n 1 <&3; cat <&4; echo twice >&5; cat /proc/$$/fd/5'
                b=$(ramet fork a); for vm in a $b $(ramet fork $b); do going_on $vm; done
                """));
    }

    @Test
    void soDoesWhatTheHostHasRemovedOrReplaced() {
        assertEquals("old old old old old new new f f\n".repeat(3).strip(), HOST.text(PRELUDE + """
                holding 'cd /w/d; exec 3< /w/f 4< /w/g 5< /r/f 6< /r/g 7< f' 'for n in 3 4 5 6 7; do cat <&$n; done; cat /w/f /r/f; ls /w; ls /r'
                for folder in w r; do echo new > new; mv new $folder/f; rm -r $folder/g $folder/d; done
                b=$(ramet fork a); for vm in a $b $(ramet fork $b); do going_on $vm; done
                """));
    }

    @Test
    void aReadOnlyFolderMayLoseWhatIsOnlyWatchedButNotWhatIsOpen() {
        assertEquals("old g", HOST.text(PRELUDE + """
                holding '(for path in /r/f /r/d /r/d/f; do /probe watch $path & done > /said); cd /r/d; exec 3< /r/g' 'cat <&3; ls /r'
                eventually ramet exec a awk 'END { exit NR != 3 }' /said
                quietly ramet snapshot create a --tag s; rm -r r/f r/d; mv r/g kept
                fails '"g" open.*put it back' ramet clone s
                mv kept r/g; going_on $(ramet clone s)
                """));
    }

    @Test
    void aSnapshotIsRefusedWhereAClonesWritesOrFolderWouldGoAstray() {
        assertEquals("kept\nold kept\nf", HOST.text(PRELUDE + """
                refused() { fails "uses \\"$1\\".*--hypervisor qemu$" ramet fork a; going_on a; quietly ramet rm -f -t 0 a; }
                holding 'exec 3> /a; ln /a /b; rm /a' 'echo kept >&3; cat /b'; refused a
                holding 'exec 3>> /w/f' 'echo kept >&3; cat /w/f.1'; mv w/f w/f.1; refused f
                holding 'cd /w/d' ls; mv w/d w/e; refused d
                """));
    }
}
