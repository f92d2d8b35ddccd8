package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The README's second example, on stand-ins for the images that it names. */
@Slow
class ShopTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @BeforeAll
    static void storeTheImages() throws IOException {
        HOST.assumeDocker();
        HOST.run("""
            for name in postgres:17 redis:8 nginx:1.28 python:3.13-slim; do ramet tag $(ramet pull '%s':${name%%:*} | tail -n 1) $name; done
            cp -R '%s/examples/shop' .
            """.formatted(TestImages.forShop(), Checkout.ROOT), Duration.ofMinutes(10))
                .text();
    }

    @ParameterizedTest
    @ValueSource(strings = {"ramet up", "docker compose up --wait"})
    void fourCopiesAreSoldOutSideBySide(String up) {
        assertEquals("""
            1 bought every fern
            2 bought every fern
            3 bought every fern
            4 bought every fern
            the source bought every fern
            its past bought every fern""", HOST.run("""
            eval "$(ramet env docker)"; cd shop; %s >&2; eventually curl -s 127.0.0.1:8080/receipts/
            quietly ramet group snapshot shop; quietly ramet group clone shop -n 4 --name copy
            seq 4 | xargs -P 4 -I N sh -c './sell-out $(ramet port copy-N-web 80) N' | sort
            ./sell-out 127.0.0.1:8080 'the source'; not ./sell-out 127.0.0.1:8080 again 2> /dev/null
            quietly ramet group reset shop; ./sell-out 127.0.0.1:8080 'its past'
            for group in copy-{1..4} shop; do quietly ramet down -t 0 -v $group; done; ramet volume ls -q; ramet network ls -q
            """.formatted(up), Duration.ofMinutes(15)).text());
    }
}
