package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.OnBothEngines;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Clones draw different secrets from the generators that their workload had already used. */
class GeneratorTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    private static final Path PROGRAMS = Checkout.ROOT.resolve("itests/src/test/resources/draws");

    /**
     * A script defines {@code draw VM}, which prints lines of a name and a value. {@code compare} forks {@code a} twice,
     * and says for each name how many values the three have between them.
     */
    private static final String COMPARE = """
            distinct() { for vm in "$@"; do draw $vm; done > drawn; sort -u drawn | cut -d' ' -f1 | uniq -c | awk '{ print $2 "=" $1 }' | xargs; }
            compare() { eventually draw a; clones=($(ramet fork a -n 2)); distinct a ${clones[@]}; }
            draw() { ramet exec $1 busybox nc 127.0.0.1 7000; }
            """;

    /** gVisor refuses the advice, and so no library there relies on it. */
    @Test
    void aWipeOnForkPageIsEmptyInEveryKindOfCloneAndOnlyThere() {
        HOST.use("qemu");
        assertEquals("source 1\nclone 0\nof a clone 0\nof a paused VM 0\npooled 0\nsource 1", HOST.text("""
                mkdir -p built; musl-gcc -static -o built/flag -x c - <<'C'
                #include <stdio.h>
                #include <sys/mman.h>
                int main(void) {
                    char *flag = mmap(0, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
                    if (madvise(flag, 4096, 18) < 0) return 1;
                    for (*flag = 1;; *flag = 1) {
                        FILE *asker = fopen("/ask", "r");
                        getc(asker), fclose(asker);
                        FILE *answer = fopen("/answer", "w");
                        fprintf(answer, "%d\\n", *flag), fclose(answer);
                    }
                }
                C
                ramet run -d --name a -v ./built:/built:ro builtin/busybox sh -c 'mkfifo /answer /ask; exec /built/flag' > /dev/null
                flag() { echo "$2 $(ramet exec $1 sh -c 'echo > /ask; cat /answer')"; }
                eventually ramet exec a test -p /ask; flag a source
                b=$(ramet fork a); flag $b clone
                flag $(ramet fork $b) 'of a clone'
                ramet pause a > /dev/null; ramet snapshot create a --tag s > /dev/null; ramet unpause a > /dev/null
                ramet clone s --name d > /dev/null; flag d 'of a paused VM'
                ramet pool set s 1 > /dev/null; ramet clone s --name e > /dev/null; ramet pool set s 0 > /dev/null; flag e pooled
                flag a source
                """));
    }

    @OnBothEngines
    void python(String engine) throws IOException {
        HOST.use(engine);
        String expected = "RAND_bytes=3 client-random=3 glibc=3 kept-locked-key=1 kept-lookalike=1 kept-random=1"
                + " libbsd=3 urandom=3 wipe-on-fork=3";
        assertEquals(expected + "\n" + expected, HOST.text(started("python3 /draws/draw.py 7000") + """
                compare
                ramet snapshot create $clones --tag s > /dev/null; ramet pool set s 2 > /dev/null
                ramet clone s -n 2 --name pooled > /dev/null; ramet pool set s 0 > /dev/null
                distinct $clones pooled-1 pooled-2
                """));
    }

    @Test
    void startupSnapshotsAndGroups() throws IOException {
        assertEquals("RAND_bytes=3 kept=1\nRAND_bytes=3 kept=1", HOST.text(COMPARE + """
                export PROGRAM='import os, socket, ssl
                kept, server = os.urandom(8), socket.create_server(("127.0.0.1", 7000))
                while True:
                    with server.accept()[0] as client:
                        client.sendall(f"RAND_bytes {ssl.RAND_bytes(8).hex()}\\nkept {kept.hex()}\\n".encode())'
                image='%s'
                for name in a b c; do
                    ramet run --wait --name $name --startup-snapshot --health-cmd '["busybox", "nc", "127.0.0.1", "7000"]' -e PROGRAM $image \\
                        python3 -c 'import os; exec(os.environ["PROGRAM"])' > /dev/null
                done
                distinct a b c; ramet rm -f -t 0 a b c > /dev/null
                cat > compose.yaml <<X
                name: g
                services:
                  a: {image: '$image', environment: [PROGRAM], command: [python3, -c, 'import os; exec(os.environ["PROGRAM"])']}
                X
                ramet up > /dev/null; eventually draw g-a
                ramet group snapshot g --tag cut > /dev/null
                for name in h i; do ramet group clone cut --name $name > /dev/null; done
                distinct g-a h-a i-a
                for name in g h i; do ramet down -t 0 $name > /dev/null; done; ramet snapshot rm cut > /dev/null
                """.formatted(runtimes())));
    }

    @OnBothEngines
    void node(String engine) throws IOException {
        HOST.use(engine);
        assertEquals(
                "kept-key=1 randomBytes=3 randomInt=3 randomUUID=3",
                HOST.text(started("node /draws/draw.js 7000") + "compare"));
    }

    /** A source whose clock is ahead leaves NativePRNG a buffer that its clones would take to be fresh. A sandbox has the host's clock. */
    @OnBothEngines
    void java(String engine) throws IOException {
        HOST.use(engine);
        String options = engine.equals("qemu") ? "--cap-add SYS_TIME" : "";
        String java = "busybox sh -c 'busybox date -s @$(($(busybox date +%s) + 3600));"
                + " exec /usr/lib/jvm/default-java/bin/java -cp /built Draw 7000'";
        assertEquals(
                "DRBG=3 SecureRandom=3 UUID=3 kept-seeded=1",
                HOST.text(
                        """
                '%s/bin/javac' --release 17 -d built '%s/Draw.java'
                """.formatted(System.getProperty("java.home"), PROGRAMS) + started(options, java) + "compare"));
    }

    @OnBothEngines
    void go(String engine) throws IOException {
        HOST.use(engine);
        Optional<Path> go = Checkout.program("go");
        assumeTrue(go.isPresent(), "Go, 1.22 or later, is not on the path");
        assertEquals(
                "crypto/rand=3 kept-seeded=1 math/rand=3 new-thread=3",
                HOST.text("""
                CGO_ENABLED=0 GOCACHE='%s/go' '%s' build -ldflags=-s -o built/draw '%s/draw.go'
                """.formatted(Checkout.WORK, go.orElseThrow(), PROGRAMS)
                        + started("/built/draw 7000") + "compare"));
    }

    @OnBothEngines
    void nginx(String engine) throws IOException {
        HOST.use(engine);
        assertEquals(
                "request_id=3",
                HOST.text("""
                mkdir -p built; cat > built/nginx.conf <<'X'
                daemon off; user root root; pid /tmp/pid; events {}
                http { access_log off; server { listen 7000; return 200 "request_id $request_id\\n"; } }
                X
                printf 'root:x:0:0::/:/bin/sh\\n' > built/passwd; printf 'root:x:0:\\n' > built/group
                """
                        + started(
                                "busybox sh -c 'busybox cp /built/passwd /built/group /etc; exec nginx -e stderr -c /built/nginx.conf'")
                        + "draw() { ramet exec $1 busybox wget -qO- 127.0.0.1:7000; }; compare"));
    }

    @OnBothEngines
    void redisAlsoInClonesOfAClone(String engine) throws IOException {
        HOST.use(engine);
        assertEquals("GENPASS=3\nGENPASS=3", HOST.text(started("redis-server") + """
                draw() { ramet exec $1 redis-cli acl genpass | grep -x '[0-9a-f]*' | sed 's/^/GENPASS /' | grep .; }
                compare
                distinct $clones $(ramet fork $clones -n 2)
                """));
    }

    @Slow
    @OnBothEngines
    void anOpenPostgresSession(String engine) throws IOException {
        HOST.use(engine);
        assertEquals("session=1 uuid=3", HOST.text(COMPARE + """
                ramet run -d --name a '%s' > /dev/null; eventually ramet exec a pg_isready
                ramet exec a mkfifo /tmp/ask /tmp/answer
                ramet exec -d a sh -c 'exec psql -XAtq -F " " <> /tmp/ask 1<> /tmp/answer'
                draw() {
                    echo "values ('session', pg_backend_pid()::text), ('uuid', gen_random_uuid()::text);" |
                        ramet exec -i $1 sh -c 'cat > /tmp/ask; head -2 /tmp/answer'
                }
                compare
                """.formatted(TestImages.postgres())));
    }

    private static String runtimes() throws IOException {
        Checkout.assumeFullUnless(false);
        return TestImages.withRuntimes();
    }

    private static String started(String command) throws IOException {
        return started("", command);
    }

    private static String started(String options, String command) throws IOException {
        return COMPARE + """
                mkdir -p built
                ramet run -d --name a %s -v '%s':/draws:ro -v ./built:/built:ro '%s' %s > /dev/null
                """.formatted(options, PROGRAMS, runtimes(), command);
    }
}
