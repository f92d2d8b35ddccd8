package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A named volume that several VMs write. */
class SharedVolumeTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withUsersDefaultSize();

    private static final String PROJECT = """
        mkdir -p p; cd p
        cat > compose.yaml <<'END'
        services:
          a: &box {image: builtin/busybox, mem_limit: 64m, command: sleep 999, volumes: [data:/data]}
          b: *box
        volumes: {data: }
        END
        quietly ramet up
        """;

    @Test
    void eachCopyOfAGroupSharesAVolumeOfItsOwn() {
        assertEquals("source\nsource one\nsource two", HOST.text(PROJECT + """
            ramet exec p-a sh -c 'echo source > /data/f'; quietly ramet group snapshot p
            for copy in one two; do quietly ramet group clone p --name $copy; ramet exec $copy-a sh -c "echo $copy >> /data/f"; done
            for group in p one two; do ramet exec $group-b cat /data/f | xargs; done
            """));
    }

    @Slow
    @Test
    void aLockHoldsAcrossVms() {
        HOST.text("""
            musl-gcc -static -o with-lock -x c - <<< '#include <fcntl.h>
              #include <sys/file.h>
              #include <unistd.h>
              int main(int n, char **a) {
                int file = open("/data/lock", O_RDWR | O_CREAT, 0600);
                if (a[1][0] == 102 ? flock(file, LOCK_EX | LOCK_NB) : lockf(file, F_TLOCK, 0)) return 3;
                return execvp(a[2], a + 2);
              }'
            """ + PROJECT + """
            ramet cp ../with-lock p-a:/data/
            for kind in flock posix; do
              ramet exec p-a /data/with-lock $kind sh -c 'touch /held; while [ -e /held ]; do sleep 0.1; done' & holder=$!
              eventually ramet exec p-a ls /held
              status=0; ramet exec p-b /data/with-lock $kind true || status=$?; [ $status = 3 ]
              ramet exec p-a rm /held; wait $holder; eventually ramet exec p-b /data/with-lock $kind true
            done
            """);
    }

    @Slow
    @Test
    void aDiskBecomesSharedWithItsFilesAndOwners() {
        assertEquals("5:6 640\nold new\nold new", HOST.text("""
            ramet run --rm -m 64m -v v:/d builtin/busybox sh -c 'mkdir /d/sub; echo old > /d/sub/f; chown 5:6 /d/sub/f; chmod 640 /d/sub/f'
            quietly ramet create --name a -m 64m -v v:/d builtin/busybox sleep 999
            quietly ramet create --name b -m 64m --volumes-from a builtin/busybox sleep 999; quietly ramet start a b
            ramet exec a sh -c 'stat -c "%u:%g %a" /d/sub/f; echo new >> /d/sub/f'; ramet exec b cat /d/sub/f | xargs
            ramet run --rm -m 64m --mount type=volume,src=v,dst=/part,volume-subpath=sub builtin/busybox cat /part/f | xargs
            quietly ramet rm -f -t 0 a b; quietly ramet volume rm v
            """));
    }
}
