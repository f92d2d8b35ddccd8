package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Bash;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import dev.ramet.itests.rig.Walkthrough;
import java.io.IOException;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A plug-in author's way, with Maven outside the reactor and only what the installation holds. */
class ThirdPartyTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String VERSION = System.getProperty("ramet.version");

    /** A repository that shares the build's downloads, but not what is installed into it. */
    @BeforeAll
    static void installTheSdk() {
        outside("""
                mkdir repository; mkdir -p '%1$s/org' '%1$s/biz'
                find '%1$s' -mindepth 1 -maxdepth 1 ! -name dev ! -name '.*' -exec ln -s {} repository \\;
                "$INSTALLATION/sdk/install"
                """.formatted(System.getProperty("localRepository")));
    }

    @Slow
    @Test
    void theExampleIsBuiltDroppedInUsedAndRemoved() {
        outside(
                "cp -R \"$CHECKOUT/examples/tarball-images\" .; cd tarball-images; rm -rf target; mvn -B package | grep 'Tests run: 5, Failures: 0, Errors: 0, Skipped: 0'");
        assertEquals("from a tarball\ntarball-images", HOST.text("""
                ramet daemon start; cp tarball-images/target/*.jar "$RAMET_HOME/plugins"; eventually eval 'ramet plugins | grep tarball'
                ramet run --rm tarball:$PWD/tarball-images/target/busybox.tar sh -c 'echo from a tarball'
                ramet plugins | awk '$2 == "tarball" { print $3 }'
                rm "$RAMET_HOME"/plugins/*.jar; eventually eval '! ramet plugins | grep tarball'
                """));
        HOST.run("ramet image pull tarball:/absent.tar").assertRefused("tarball:/absent.tar");
    }

    /** {@code make-plugins}, beside the jars, built them with the first release's SDK. */
    @Test
    void plugInsThatWereBuiltAgainstTheFirstReleaseWork() {
        assertEquals("from a tarball\nread-ahead", HOST.text("""
                ramet daemon start; cp '%s'/itests/src/test/resources/released/*.jar "$RAMET_HOME/plugins"
                listed() { ramet plugins | grep -c 'tarball\\|read-ahead' | grep -x $1; }
                eventually listed 2; tar -cf root.tar -C /bin --transform='s,.*,bin/sh,' busybox
                ramet run --rm tarball:$PWD/root.tar sh -c 'echo from a tarball'
                ramet run -d --name original builtin/busybox sleep 1000 > /dev/null
                copy=$(ramet fork original --memory-mode read-ahead); field $copy memory_mode; ramet rm -f -t 0 $copy original > /dev/null
                rm "$RAMET_HOME"/plugins/*.jar; eventually eval '! ramet plugins | grep "tarball\\|read-ahead"'
                """.formatted(Checkout.ROOT)));
    }

    @Slow
    @Test
    void theGuideMakesAWorkingPlugIn() {
        outside("""
                mkdir downloading; cd downloading
                mvn -B -q org.apache.maven.plugins:maven-archetype-plugin:3.4.1:generate -DarchetypeCatalog=local -DarchetypeGroupId=dev.ramet \\
                    -DarchetypeArtifactId=plugin-archetype -DarchetypeVersion=%s -DgroupId=org.example -DartifactId=read-ahead
                cd read-ahead; mvn -B -q -DskipTests package; mvn -B -q surefire:test -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false
                """.formatted(VERSION));
        Walkthrough.of("docs/guides/plugin.md").follow(HOST, offlineMaven());
    }

    @Slow
    @Test
    void theJunitExampleMigratesOnceAndAKilledJvmLeavesNoVm() throws IOException {
        outside(
                "cp -R \"$CHECKOUT/examples/junit\" .; cd junit; rm -rf target; mvn -B -q test -Dtest=None -Dsurefire.failIfNoSpecifiedTests=false -Dgroups=none; mvn -B -q test -Dgroups=none");
        Walkthrough.of("docs/guides/database.md")
                .only("With JUnit")
                .follow(HOST, offlineMaven() + """
                mkdir examples; cp -R junit examples; ramet tag $(ramet pull '%s' | tail -n 1) postgres:17
                trap 'ramet snapshot rm $(ramet group ls --snapshots -q)' EXIT
                """.formatted(TestImages.postgres()));
        assertEquals(
                "1 5\n0 5\n1 5\n1\nnone left\nInstall it", HOST.text(maven() + """
        cd junit; tests() { mvn -B -o test -Dpostgres.image='%s' "$@" > log; }
        passed() { tests || cat log; echo $(grep -c ^Migrating log) $(sed -n 's/.*Tests run: \\(.\\), Failures: 0, Errors: 0, Skipped: 0$/\\1/p' log); }
        passed; passed; echo 'create index on accounts (balance);' > migrations/2-index.sql; passed; ramet group ls --snapshots -q | wc -l
        [ -z "$(ramet ls -aq)" ]; tests & eventually eval 'ramet group ls | grep " up "'
        kill -9 $(sed -n 's/.*"owner_pid" : \\([0-9]*\\).*/\\1/p' "$RAMET_HOME"/groups/*.json | sort -u); wait
        eventually eval '[ -z "$(ramet ls -aq; ramet group ls -q)" ]'; echo none left
        tests -Dramet.command=/absent || grep -om1 'Install it' log
        """.formatted(TestImages.postgres())));
    }

    @Slow
    @Test
    void baseliningRefusesABreakOfTheReleasedApi() {
        assertEquals("kept\ndev.ramet.api PACKAGE MAJOR", outside("""
                mkdir -p released/bundles; cd released; cp -R "$CHECKOUT"/{pom.xml,bnd,bnd.bnd} .; cp -R "$CHECKOUT/bundles/api" bundles
                cd bundles/api; rm -rf target; verify() { mvn -B verify > log; }
                verify && echo kept
                sed -i 's/String name();/& void added();/' src/main/java/dev/ramet/api/Plugin.java
                verify || grep -om1 'dev.ramet.api  *PACKAGE  *MAJOR' log | xargs
                """));
    }

    private static String maven() {
        return """
                export JAVA_HOME='%s' CHECKOUT='%s' INSTALLATION='%s' PATH=$PATH:'%s'
                export MAVEN_OPTS="-XX:TieredStopAtLevel=1 -Dmaven.repo.local=$PWD/repository"
                """.formatted(
                        System.getProperty("java.home"), Checkout.ROOT, Checkout.INSTALLATION, System.getenv("PATH"));
    }

    /** For a guide's commands, once all that they need has been downloaded. */
    private static String offlineMaven() {
        return maven() + """
                mkdir -p offline; printf '#!/bin/sh\\nexec "%s" -o "$@"\\n' "$(command -v mvn)" > offline/mvn; chmod +x offline/mvn; PATH=$PWD/offline:$PATH
                """;
    }

    /** Maven may have to download, which it cannot in the namespace. No guest that runs here sends a packet. */
    private static String outside(String script) {
        ProcessBuilder command = new ProcessBuilder(Bash.command(maven() + script))
                .directory(HOST.folder().toFile());
        command.environment().put("RAMET_CACHE", Checkout.WORK.resolve("cache").toString());
        command.environment().put("PATH", Checkout.INSTALLATION.resolve("bin") + ":" + System.getenv("PATH"));
        return Result.of(command).text();
    }
}
