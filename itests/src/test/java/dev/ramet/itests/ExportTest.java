package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An export holds what the workload still has, marked KEPT, and nothing that it has let go of, marked GONE. */
class ExportTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    /** The zstd frame starts after 18 bytes, and is followed by a digest. */
    private static final String PRELUDE = """
            markers() { grep -aohE '(GONE|KEPT)_[a-z]+_' "$@" | sort -u | xargs; }
            unpacked() { tail -c +19 $1 | head -c -32 | zstd -d; }
            exported() { quietly ramet snapshot export $1 file; unpacked file | markers; }
            """;

    private static final String IN_A_GUESTS_MEMORY = "GONE_file_ GONE_name_ GONE_tmpfs_ GONE_volume_ KEPT_tmpfs_";

    /** A sandbox's snapshot has none of it to begin with. */
    @OnBothEngines
    void neitherDeletedFilesNorFreedMemoryLeave(String engine) {
        HOST.use(engine);
        assertOnlyWhatIsKeptLeaves("", engine.equals("qemu") ? IN_A_GUESTS_MEMORY : "KEPT_tmpfs_");
    }

    /** A socket remembers the process that made it. This one leaves its socket to a child, and ends with a line in a register. */
    @Test
    void aSandboxsSnapshotHasNoRegistersOfAProcessThatHasEnded() {
        HOST.use("gvisor");
        assertEquals("1\nKEPT_file_", HOST.text(PRELUDE + """
                musl-gcc -static -o leaver -x c - <<< '#include <sys/socket.h>
                    #include <sys/wait.h>
                    #include <unistd.h>
                    int main(void) {
                        char line[16] = "";
                        socket(AF_INET, SOCK_STREAM, 0);
                        if (fork() == 0) return close(0) + close(1) + close(2) + pause();
                        read(0, line, sizeof line);
                        __asm__("movups %0, %%xmm9" : : "m"(line));
                        /* The sentry reads the registers only when it needs them, as for a fork. */
                        pid_t child = fork();
                        if (child) waitpid(child, NULL, 0);
                    }'
                quietly ramet run -d --name a builtin/busybox sleep 9999; ramet cp leaver a:/leaver
                echo GONE_register_ | ramet exec -i a /leaver
                ramet exec a sh -c 'echo KEPT_file_ > /kept; pidof leaver | wc -w'
                quietly ramet snapshot create a --tag s; exported s
                """));
    }

    @Slow
    @Test
    void norDoTheyLeaveAnArm64Guest() {
        assertOnlyWhatIsKeptLeaves("--platform linux/arm64", IN_A_GUESTS_MEMORY);
    }

    private static void assertOnlyWhatIsKeptLeaves(String options, String inTheHome) {
        assertEquals(inTheHome + """

                KEPT_file_ KEPT_volume_
                KEPT_file_ KEPT_open_ KEPT_pipe_ KEPT_tmpfs_ KEPT_volume_
                KEPT_file_ KEPT_volume_ KEPT_tmpfs_ KEPT_open_ KEPT_pipe_
                served""", HOST.text(PRELUDE + "options='" + options + "'\n" + """
                quietly ramet run -d --name a $options -m 256m -p 80 -v data:/v builtin/busybox sh -c \\
                    'mkfifo /fifo; exec 3<> /fifo 4> /open; exec httpd -f -h /'
                echo GONE_copy_ > copied; ramet cp copied a:/copied
                echo GONE_input_ | quietly ramet exec -i -e A=GONE_variable_ a sh -ec '
                    cat; echo GONE_output_; echo GONE_log_ > /proc/1/fd/1
                    yes GONE_file_ | head -9999 > /big; echo GONE_overwritten_ > /over
                    echo KEPT_file_ > /kept; yes GONE_truncated_ | head -999 >> /kept; touch /GONE_name_; ln -s GONE_link_ /link
                    echo GONE_volume_ > /v/gone; echo KEPT_volume_ > /v/kept; echo KEPT_open_ > /open
                    echo GONE_tmpfs_ > /dev/shm/gone; echo KEPT_tmpfs_ > /dev/shm/kept; echo served > /page; sync
                    echo GONE_pipe_ > /fifo; read line < /fifo; echo KEPT_pipe_ > /fifo
                    wget -qO- 127.0.0.1/big?GONE_loopback_ | wc -c
                    echo new > /over; truncate -s 11 /kept; rm /big /GONE_name_ /link /v/gone /dev/shm/gone /copied /open' GONE_argument_
                quietly busybox wget -qO- "http://$(ramet port a 80)/page?GONE_packet_"
                quietly ramet snapshot create a --tag full; quietly ramet snapshot create a --tag disk --disk-only; quietly ramet rm -f -t 0 a
                markers "$RAMET_HOME"/snapshots/full/memory | grep -oE 'GONE_(file|name|tmpfs|volume)_|KEPT_tmpfs_' | xargs
                exported disk; exported full
                quietly ramet snapshot import file --tag moved; quietly ramet clone moved --name c
                ramet exec c sh -c 'cat /kept /v/kept /dev/shm/kept /proc/1/fd/4; head -1 /fifo; echo more > /v/more; sync' | xargs
                busybox wget -qO- http://$(ramet port c 80)/page
                quietly ramet volume rm data
                """));
    }

    @Slow
    @Test
    void aDiffLeavesWithoutWhatItsParentHad() {
        assertEquals("GONE_balloon_ KEPT_file_\nKEPT_file_\nKEPT_file_", HOST.text(PRELUDE + """
                quietly ramet run -d --name a -m 256m --cpus 2 --balloon 0 builtin/busybox sleep 9999
                ramet exec a sh -c 'yes GONE_balloon_ | head -c 60000000 | tee /dev/shm/big > /big; echo KEPT_file_ > /kept'
                quietly ramet snapshot create a --tag parent; quietly ramet clone parent --name c
                ramet exec c rm /big /dev/shm/big; quietly ramet balloon c 140; quietly ramet snapshot create c --tag diff
                markers "$RAMET_HOME"/snapshots/diff/{memory,disk-*.qcow2} | grep -oE 'GONE_balloon_|KEPT_file_' | xargs; exported diff
                quietly ramet snapshot import file --tag moved; ramet snapshot run --snapshot moved --exec 'cat /kept'
                """));
    }

    @Slow
    @OnBothEngines
    void aTerminalForgetsWhatWentThroughIt(String engine) {
        HOST.use(engine);
        assertEquals("KEPT_file_", HOST.text(PRELUDE + """
                quietly ramet run -dt --name a -m 256m builtin/busybox sleep 9999
                ramet exec a sh -c 'echo GONE_terminal_ > /proc/1/fd/1; echo KEPT_file_ > /kept'; eventually logged a GONE
                quietly ramet snapshot create a --tag s; exported s
                """));
    }

    /** Once the group is down, its network is gone too. */
    @Slow
    @OnBothEngines
    void aGroupLeavesWithoutWhatItsMembersToldEachOther(String engine) {
        HOST.use(engine);
        assertEquals("KEPT_page_\nKEPT_page_", HOST.text(PRELUDE + """
                mkdir -p pair; cd pair
                echo '{services: {web: {image: builtin/busybox, command: httpd -f -h /}, client: {image: builtin/busybox, command: sleep 9999}}}' > compose.yaml
                quietly ramet up --name pair; ramet exec pair-web sh -c 'echo KEPT_page_ > /page'
                eventually ramet exec pair-client wget -qO- web/page?GONE_request_
                quietly ramet group snapshot pair --tag cut; quietly ramet down pair; quietly ramet group export cut file
                for part in 0 1; do busybox unzip -p file $part > part; unpacked part; done | markers
                quietly ramet group import file --tag moved; quietly ramet group clone moved --name copy
                ramet exec copy-client wget -qO- web/page; quietly ramet down copy; quietly ramet snapshot rm cut moved
                """));
    }

    @Slow
    @Test
    void aDiskThatCannotBeScrubbedIsRefused() {
        HOST.run("""
                truncate -s 400m other.img; mkfs.xfs -qf other.img
                quietly ramet run -d --name a --disk other.img:/d builtin/busybox sleep 9999
                quietly ramet snapshot create a --tag s --disk-only; ramet snapshot export s file
                """).assertRefused("the disk at /d, which is not ext4");
    }
}
