package dev.ramet.itests;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import dev.ramet.itests.rig.Walkthrough;
import java.io.IOException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/**
 * An ordinary user follows the README and the guides. What they download is fetched ahead, and images from a registry have
 * stand-ins. {@code PackageTest} installs Ramet, {@code OrdinaryUserTest} gets started, and {@code ThirdPartyTest} follows the
 * parts that need Maven.
 */
@Slow
class GuidesTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asOrdinaryUser().withGvisor().withUsersDefaultSize();

    private static final String AT_THE_START = "cd guide; export PIP_NO_INDEX=1 PIP_FIND_LINKS=$HOME/guide/wheels";

    @Test
    void theReadme() throws IOException {
        copyTheExamples();
        store(TestImages.postgres(), "postgres:17");
        Walkthrough.of("README.md")
                .without("Ramet")
                .then("[ $(ramet ls -q | wc -l) = 9 ]")
                .follow(HOST, AT_THE_START);
    }

    @Test
    void aDatabaseForEachTest() throws IOException {
        copyTheExamples();
        copy(TestImages.wheels(), "wheels");
        store(TestImages.postgres(), "postgres:17");
        Walkthrough.of("docs/guides/database.md")
                .without("With JUnit")
                .then(
                        "[ -z \"$(ramet ls -aq; ramet volume ls -q)\" ]; ramet snapshot rm $(ramet group ls --snapshots -q)")
                .follow(HOST, AT_THE_START);
    }

    @Test
    void aWholeStack() throws IOException {
        theShop().follow(HOST, AT_THE_START);
    }

    /** A group that is no copy can be reset too. */
    @Test
    void aWholeStackThatDockerComposeStarts() throws IOException {
        HOST.assumeDocker();
        theShop()
                .replacing("ramet up --wait", "eval \"$(ramet env docker)\"; docker compose up --wait")
                .replacing(
                        "ramet group reset copy-1",
                        "ramet group reset copy-1 shop; ./sell-out 127.0.0.1:8080 'its past'")
                .follow(HOST, AT_THE_START);
    }

    private static Walkthrough theShop() throws IOException {
        HOST.assumeSubordinateIds();
        copyTheExamples();
        copy(TestImages.forShop(), "stand-ins");
        TestImages.storeForShop(HOST, "oci:guide/stand-ins");
        return Walkthrough.of("docs/guides/stack.md")
                .then("[ -z \"$(ramet ls -aq; ramet volume ls -q; ramet network ls -q)\" ]; ramet system prune -f");
    }

    /** How far a run shrinks depends on the timing that its snapshot has, and each home makes its own. */
    @Test
    void huntingARace() throws IOException {
        copyTheExamples();
        buildAhead("write-skew", TestImages.postgres());
        Walkthrough.of("docs/guides/race.md").then("""
                cmp ${manifest%/*}/{,replay/}trace.txt
                [ $(grep 'invoke.*leave' $shrunk/history.jsonl | cut -d, -f2 | sort -u | wc -l) = 2 ]; [ $(wc -l < $shrunk/history.jsonl) -le $(($(wc -l < ${manifest%/*}/history.jsonl) / 2)) ]
                for tag in $(ramet group ls --snapshots -q); do ramet snapshot rm $tag; done
                """).follow(HOST, AT_THE_START);
    }

    @Test
    void sandboxesForUntrustedCode() throws IOException {
        HOST.assumeGvisor();
        copyTheExamples();
        copy(TestImages.wheels(), "wheels");
        store(TestImages.forShop() + ":python", "python:3.13-slim");
        Walkthrough.of("docs/guides/sandboxes.md")
                .then("[ -z \"$(ramet ls -aq)\" ]")
                .follow(HOST, AT_THE_START);
    }

    /** The list of known hosts shows that the two learners' machines have different keys. */
    @Test
    void aLabForAClass() throws IOException {
        copyTheExamples();
        buildAhead("lab", TestImages.ofExample("lab"));
        Walkthrough.of("docs/guides/lab.md")
                .replacing("rm known_hosts", "[ $(cut -d ' ' -f 3 known_hosts | sort -u | wc -l) = 3 ]; rm known_hosts")
                .follow(HOST, AT_THE_START);
    }

    private static void copyTheExamples() {
        HOST.text("rm -rf guide; mkdir guide");
        copy(Checkout.ROOT + "/examples", "examples");
    }

    /** The example's script downloads packages, so here it only takes the result of an earlier run. */
    private static void buildAhead(String example, String image) {
        copy(image, "built");
        HOST.text("cd guide/examples/%s; rm -rf image; echo 'mv ~/guide/built image' > build".formatted(example));
    }

    /** Stores {@code oci:FOLDER[:TAG]} under a registry's name. */
    private static void store(String image, String name) {
        String[] parts = image.split(":", 3);
        copy(parts[1], "stand-in");
        HOST.text("ramet tag $(ramet pull oci:guide/stand-in%s | tail -n 1) %s"
                .formatted(parts.length == 3 ? ":" + parts[2] : "", name));
    }

    /** The test's user may not be able to read the checkout. */
    private static void copy(String folder, String name) {
        HOST.runAsOwner("cp -R '%s' guide/%s; chown -R --reference guide guide/%2$s"
                        .formatted(folder.replaceFirst("^oci:", ""), name))
                .text();
    }
}
