package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Making images, and handing them on, with no root. */
@Slow
class BuildTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asOrdinaryUser();

    static final String CONTEXT = """
        rm -rf app; mkdir app; echo kept > app/kept; echo private > app/private; echo private > app/.dockerignore
        cat > app/Dockerfile <<'END'
        FROM builtin/busybox AS made
        ARG WORD=plain
        RUN echo $WORD > /word && chown 12:34 /word && cat /proc/sys/kernel/random/uuid > /once
        FROM made AS with-secret
        RUN --mount=type=secret,id=key --mount=type=cache,target=/cache wc -c < /run/secrets/key > /length
        FROM made
        COPY . /app
        CMD echo $(cat /word) $(stat -c %u:%g /word) $(ls /app)
        END
        """;

    @BeforeAll
    static void giveTheUserSubordinateIds() {
        HOST.assumeSubordinateIds();
    }

    @AfterEach
    void clearTheCache() {
        HOST.text("quietly ramet system prune -f -a; [ ! -e \"$RAMET_HOME/build/cache\" ]");
    }

    @Test
    void stagesArgumentsSecretsAndTheCache() {
        assertEquals("given 12:34 Dockerfile kept\n6", HOST.text(CONTEXT + """
            first=$(ramet build -q -t app --build-arg WORD=given app); [ $(ramet build -q --build-arg WORD=given app) = $first ]
            [ $(ramet build -q --no-cache --build-arg WORD=given app) != $first ]
            ramet run --rm app
            KEY=sesame quietly ramet build -q -t keyed --target with-secret --secret id=key,env=KEY app
            ramet run --rm keyed sh -c 'cat /length; [ ! -e /run/secrets/key ]'
            echo 'RUN exit 7' >> app/Dockerfile; fails 'status 7' ramet build -t broken app; fails 'absent does not exist' ramet build absent
            """));
    }

    @Test
    void aCommitIsSavedLoadedAndPushedAfterALogin() {
        assertEquals("written set\nwritten set", HOST.text("""
            ramet run --name a builtin/busybox sh -c 'echo written > /f'; quietly ramet commit -c 'ENV V=set' a kept
            look() { ramet run --rm $1 sh -c 'echo $(cat /f) $V'; }
            # Every id has an "a", in "sha256".
            ramet tag kept a; ramet save -o kept.tar kept a; quietly ramet rmi kept a; quietly ramet load -i kept.tar; look a; quietly ramet rmi a

            start_registry ada secret
            login() { echo $1 | ramet login -u ada --password-stdin 127.0.0.1:15000; }
            quietly login secret; quietly ramet logout 127.0.0.1:15000; not login wrong 2> /dev/null
            name=127.0.0.1:15000/team/kept:1; ramet tag kept $name; fails 'unauthorized\\|authentication' ramet push $name
            quietly login secret; quietly ramet push $name; quietly ramet rmi $name kept; look $name
            """));
    }
}
