package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The Java client's jar by itself. {@code ThirdPartyTest} runs its JUnit example. */
@Slow
class JavaClientTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void itUsesTheApiAndFindsTheDaemonAgainAfterAKill() {
        assertEquals("""
                text stays text
                5000000
                sh -c echo why >&2; exit 3 ended with status 3 why
                it has the services [main], not db
                set up
                from the set-up
                interrupted
                from the set-up
                the pool has left nothing
                refused by name
                ls -aq
                env api --json
                daemon status --json""", HOST.text("""
                mkdir noting; printf '#!/bin/sh\\necho "$*" >> ~/commands; exec ramet "$@"\\n' > noting/ramet; chmod +x noting/ramet
                '%s/bin/java' -Dramet.command=noting/ramet -cp '%s'/sdk/repository/dev/ramet/client/%s/'*' '%s/itests/src/test/resources/client/UsesTheClient.java'
                [ -z "$(ramet ls -aq)" ]; ramet snapshot rm "$(ramet group ls --snapshots -q)" > /dev/null; sort -ru commands
                """.formatted(
                        System.getProperty("java.home"),
                        Checkout.INSTALLATION,
                        System.getProperty("ramet.version"),
                        Checkout.ROOT)));
    }
}
