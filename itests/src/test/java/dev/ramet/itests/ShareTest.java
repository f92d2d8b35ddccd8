package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code -v HOST:GUEST}, with real guests. The server's guards against forged requests have unit tests. */
class ShareTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    /** The VM {@code a} has the folder {@code $s} at /s. */
    private static final String SHARED = """
            s='a földer, shared'; rm -rf "$s"; mkdir "$s"
            ramet run -d --name a -m 256m -p 80 -v "./$s:/s" -v ./probe:/bin/probe:ro builtin/busybox sleep 9999 > /dev/null
            on() { ramet exec -w /s "$1" sh -ec "$2"; }
            shows() { [ "$(on "$1" "$2")" = "$3" ]; }
            """;

    @BeforeAll
    static void buildProbe() {
        TestImages.probe(HOST);
    }

    @Test
    void behavesLikeALocalDisk() {
        assertEquals("""
                MAPPED text
                noted
                after the rename
                after the unlink 0
                2 640 link
                same bytes
                refused
                refused
                refused
                link
                mapped
                moved
                noise
                second""", HOST.text(SHARED + """
                on a 'echo mapped text > mapped; probe map mapped MAPPED; probe set mapped user.note'
                cat "$s/mapped"; ./probe get "$s/mapped" user.note
                on a 'exec 3> open; mv open moved; echo after the rename >&3; sync moved'; cat "$s/moved"
                on a 'exec 3> gone 4< gone; rm gone; echo after the unlink >&3; echo $(cat <&4) $(stat -Lc %h /proc/self/fd/4)'
                on a 'ln moved second; chmod 640 second; ln -s link link'; echo $(stat -c '%h %a' "$s/moved") $(readlink "$s/link")
                head -c 3000000 /dev/urandom > "$s/noise"; on a 'cp noise copy'; cmp "$s/noise" "$s/copy"; on a 'rm copy'; echo same bytes
                for attempt in 'mknod null c 1 3' 'chmod u+s moved' 'probe set moved trusted.x'; do
                    ramet exec --privileged -w /s a $attempt 2> /dev/null || echo refused
                done
                on a ls
                """));
    }

    @Test
    void theHostsChangesReachCachesAndWatchers() {
        assertEquals(
                "watching\nmade new\nchanged new\nremoved new\nmade folder\nremoved folder", HOST.text(SHARED + """
                echo old > "$s/file"; mkdir "$s/deep"; echo old > "$s/deep/file"; on a 'cat file deep/file; ls -l . deep' > /dev/null
                echo much longer > "$s/file"; eventually shows a 'stat -c %s file' 12; shows a 'cat file' 'much longer'
                echo new > "$s/deep/file"; eventually shows a 'cat deep/file' new
                echo renamed over > "$s/draft"; mv "$s/draft" "$s/file"; eventually shows a 'cat file' 'renamed over'
                mv "$s/deep" "$s/moved"; eventually shows a 'echo * */*' 'file moved moved/file'
                ramet exec a probe watch /s > seen & trap "kill $!" EXIT; eventually grep watching seen
                echo text > "$s/new"; eventually grep 'changed new' seen; rm "$s/new"; eventually grep 'removed new' seen
                mkdir "$s/folder"; eventually grep 'made folder' seen; rmdir "$s/folder"; eventually grep 'removed folder' seen
                uniq seen; [ "$(ls "$s" | xargs)" = 'file moved' ]
                """));
    }

    @Test
    void aSingleFileFollowsItsNameAndReadOnlyHoldsAgainstRoot() {
        assertEquals("first\nsecond\nguest\nrefused\nkept", HOST.text("""
                rm -rf ro; mkdir ro; echo kept > ro/file; echo first > single
                ramet run -d --name a --privileged -v ./single:/etc/single -v ./ro:/ro:ro builtin/busybox sleep 9999 > /dev/null
                ramet exec a cat /etc/single; echo second > draft; mv draft single
                eventually ramet exec a grep second /etc/single; ramet exec a sh -c 'cat /etc/single; echo guest > /etc/single'; cat single
                ramet exec a mount -o remount,bind,rw /ro; ramet exec a grep -q ' /ro fuse.ramet rw' /proc/mounts
                ramet exec a sh -c 'echo x > /ro/file || rm /ro/file || touch /ro/new || chmod 0 /ro/file' 2> /dev/null || echo refused
                cat ro/*
                """));
    }

    @Test
    void openFilesAndLocksOutliveADaemonAndLiveClonesWriteTheHostsFolder() {
        assertEquals("""
                held
                held still
                a: before a
                c: before c
                a
                c
                free
                none lost or repeated""", HOST.text(SHARED.replace(":/s", ":/s:live") + """
                on a 'mkfifo /go; : > locked'
                ramet exec -d -w /s a sh -c 'exec 3>> log 4> gone 5< gone; rm gone; printf "before " >&4; touch /ready
                    read name < /go; echo $name >&3; echo $name >&4; echo "$name: $(cat <&5)" > /result'
                ramet exec -d a sh -c 'exec probe lock /s/locked > /locker'; eventually on a 'test -e /ready; grep locked /locker'
                ./probe try "$s/locked" || echo held
                ramet exec -d -w /s a sh -c 'for i in $(seq 9999); do echo $i >> counted; mkdir $i && rmdir $i || touch /failed; [ ! -e /enough ] || break; done; echo $i > /last'
                for crash in 1 2; do eventually test -s "$s/counted"; kill -9 $(daemon_pid); on a 'ls > /dev/null 2>&1 || true'; done
                ramet shell felix:update dev.ramet.volume.fuse; on a 'touch /enough'; eventually on a 'test -s /last'
                ./probe try "$s/locked" || echo held still
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name c > /dev/null
                for vm in a c; do on $vm "echo $vm > /go"; eventually on $vm 'test -s /result'; on $vm 'cat /result'; done; cat "$s/log"
                on a 'killall probe'; eventually ./probe try "$s/locked"; echo free
                on a 'test ! -e /failed; seq $(cat /last)' | cmp - "$s/counted" && echo none lost or repeated
                """));
        HOST.run("ramet snapshot export s file").assertRefused("cannot travel");
        HOST.run("mv 'a földer, shared' moved; ln -s moved 'a földer, shared'; ramet clone s")
                .assertRefused("now leads elsewhere");
    }

    @Slow
    @Test
    void largeTransfersSurviveBrokenLinks() {
        assertEquals("intact\nintact", HOST.text(SHARED + """
                head -c 5000000 /dev/urandom > "$s/noise"
                ramet exec -d -w /s a sh -c 'until [ -e /enough ]; do
                    dd if=noise of=/dev/shm/copy bs=1M iflag=direct && dd if=/dev/shm/copy of=copy bs=1M conv=notrunc && cmp noise copy || touch /failed
                done; touch /done'
                eventually test -s "$s/copy"
                for crash in 1 2 3; do kill -9 $(daemon_pid); on a 'sleep 0.3' 2> /dev/null || true; done
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name c > /dev/null
                for vm in a c; do on $vm 'touch /enough'; eventually on $vm 'test -e /done'; on $vm 'test ! -e /failed; cat copy' | cmp "$s/noise"; echo intact; done
                """));
    }

    /** The agent answers some requests from what the host has just said. */
    @Test
    void aFileIsDescribedRightlyJustAfterItChanged() {
        assertEquals("2\n0\n600 7\n600 7", HOST.text(SHARED + """
                on a 'exec 3> f; echo a >&3; ln f g; stat -Lc %h /proc/self/fd/3; echo b >&3; rm f g; stat -Lc %h /proc/self/fd/3
                    cd /tmp; echo text > packed; chmod 600 packed; chown 7 packed; tar c packed | tar x -C /s; stat -c "%a %u" /s/packed'
                [ $(id -u) = 0 ] && stat -c '%a %u' "$s/packed" || echo $(stat -c %a "$s/packed") $(./probe get "$s/packed" user.ramet.owner | cut -d: -f2)
                """));
    }

    @Test
    void whatCannotBeMountedIsRefusedBeforeAVmIsMade() {
        HOST.text("rm -f pipe; mkfifo pipe; echo text > text");
        Map.ofEntries(
                        Map.entry("-v ./absent:/x", "absent does not exist"),
                        Map.entry("-v ./text", "is not SOURCE:GUEST"),
                        Map.entry("-v /tmp:relative", "give an absolute path"),
                        Map.entry("-v /tmp:/", "give an absolute path"),
                        Map.entry("-v /tmp:/x:ro,rw", "cannot be both"),
                        Map.entry("-v /tmp:/x:shared", "unknown option \"shared\""),
                        Map.entry("-v /tmp:/x -v /var:/x/", "two things are to be mounted at /x"),
                        Map.entry("-v ./pipe:/x", "neither a folder nor a plain file"),
                        Map.entry("-v 'no name:/x'", "is not a volume's name"),
                        Map.entry("--disk text:/x", "holds no ext2/3/4"),
                        Map.entry("--disk /tmp:/x", "is not a plain file"),
                        Map.entry("--disk-dir text:/x", "is not a folder"))
                .forEach((flags, cause) ->
                        HOST.run("ramet run " + flags + " builtin/busybox true").assertRefused(cause));
        assertEquals("", HOST.text("ramet ls -aq; ramet volume ls -q"));
    }

    @Slow
    @Test
    void gitAndSqliteWorkAlsoFromTwoVmsAtOnce() throws IOException {
        assertEquals("200\nok\nwal\n1\nclean", HOST.text("""
                rm -rf work; mkdir work
                for vm in a b; do ramet run -d --name $vm -v ./work:/w -w /w '%s' sleep 9999 > /dev/null; done
                ramet exec a sqlite3 db 'create table t (n)'
                for vm in a b; do seq 100 | sed 's/.*/insert into t select count(*) from t;/' | ramet exec -i $vm sqlite3 -bail -cmd '.timeout 60000' db & done; wait
                ramet exec b sqlite3 db 'select count(distinct n) from t' 'pragma integrity_check'
                ramet exec a sqlite3 logged 'pragma journal_mode = wal' 'create table t (n)' 'insert into t values (1)' 'select * from t'
                ramet exec a sh -ec 'git init -q /source; cd /source; cp -R /usr/share/git-core /etc/systemd .; git add .; git -c user.name=a -c user.email=a@example.org commit -qm first
                    git clone -q file:///source /w/clone; cd /w/clone; git gc -q'
                ramet exec -w /w/clone b sh -ec 'git fsck 2> /dev/null; git status --porcelain; echo clean'
                """.formatted(TestImages.debian())));
    }

    /** The suite makes its names with openssl, which takes long to start under emulation. */
    @Test
    void passesPjdfstest() throws IOException {
        String suite = System.getenv("RAMET_TEST_PJDFSTEST");
        assumeTrue(suite != null, "RAMET_TEST_PJDFSTEST does not name a folder with a built pjdfstest");
        assumeTrue(Checkout.isRoot(), "only root can give files any owner");
        List<String> lines = HOST.run("""
                mkdir -p posix; ramet run --rm --privileged -v '%s:/pjd:ro' -v ./posix:/mnt:suid,dev -w /mnt '%s' sh -c '
                    printf "#!/bin/sh\\nmd5sum | cut -c-32" > /bin/openssl; chmod +x /bin/openssl
                    cp -a /pjd /suite; for test in /suite/tests/*/*.t; do sh $test; done'
                """.formatted(suite, TestImages.debian()), Duration.ofHours(2))
                .text()
                .lines()
                .toList();
        assertEquals(
                List.of(),
                lines.stream()
                        .filter(line -> line.startsWith("not ok") && !line.contains("# TODO"))
                        .toList());
        assertTrue(lines.stream().filter(line -> line.matches("(not )?ok .*")).count() >= 8789);
    }
}
