package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The GitHub action and the GitLab template. Their scripts are run here, and have not run on either service. */
class CiTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    /** Each job has a home of its own, and no Ramet until it has installed the archive. */
    private static final String JOBS = """
            checkout='%s'
            [ -e ramet.tar.gz ] || tar -C "$checkout/distribution/target" -c ramet | gzip -1 > ramet.tar.gz
            sha256=$(sha256sum < ramet.tar.gz | cut -c -64)
            busybox httpd -f -p 127.0.0.1:18000 & trap "kill $!" EXIT; eventually curl -fsI http://127.0.0.1:18000/ramet.tar.gz
            job() { rm -rf "$HOME/job"; PATH=${PATH#*:} RAMET_HOME=$HOME/job /usr/bin/python3 "$checkout/itests/ci/run-job.py" "$@"; }
            finish='ramet rm -fa -t 0 > /dev/null; ramet pool prune > /dev/null; ramet daemon stop'
            """.formatted(Checkout.ROOT);

    @Test
    void actionlintAcceptsTheActionAndTheManualsWorkflow() {
        Optional<Path> actionlint = Checkout.program("actionlint");
        assumeTrue(actionlint.isPresent(), "actionlint is not on the path");
        HOST.text("""
                checkout='%s'; mkdir -p linted/.git linted/.github/workflows; cd linted; cp -R "$checkout/ci" .
                /usr/bin/python3 "$checkout/itests/ci/run-job.py" workflow > .github/workflows/steps.yml
                sed -n '/^on: push/,/^```/p' "$checkout/docs/ci.md" | sed '$d; s,uses: .*/ci/github@.*,uses: ./ci/github,' > .github/workflows/manual.yml
                grep -c ./ci/github .github/workflows/manual.yml; '%s'
                """.formatted(Checkout.ROOT, actionlint.orElseThrow()));
    }

    @Slow
    @Test
    void theActionPreparesASnapshotOnceForEachKey() {
        assertEquals("prepared 1\nrestored 1\nprepared 2\nprepared 3", HOST.text(JOBS + """
                prepare='echo >> made; ramet prepare --tag db --health-log ready builtin/busybox sh -c "echo $(wc -l < made) > /n; echo ready; sleep 999"'
                action() { job github kept 'echo $OUTCOME $(ramet exec $(ramet clone db) cat /n);'"$finish" archive=http://127.0.0.1:18000/ramet.tar.gz snapshot=db prepare="$prepare" "$@"; }
                action sha256=$sha256 key=one; action sha256=$sha256 key=one; action sha256=$sha256 key=two
                truncate -s 1000 kept/ramet-snapshot-*/db.snapshot; action sha256=$sha256 key=two
                not action sha256=$(printf %064d 0) &> said; grep -c FAILED said > /dev/null
                not action 2> said; grep -c 'a URL needs' said > /dev/null
                """));
    }

    @Slow
    @Test
    void theTemplateKeepsAGroupsSnapshotUntilItsFilesOrItsScriptChange() {
        assertEquals("prepared\none\nrestored\none\nprepared\ntwo\nprepared\ntwo\n1", HOST.text(JOBS + """
                mkdir -p project; cd project; echo '{services: {a: {image: builtin/busybox, command: sleep 999}}}' > compose.yaml
                export RAMET_ARCHIVE=http://127.0.0.1:18000/ramet.tar.gz RAMET_SHA256=$sha256 RAMET_SNAPSHOT=stack RAMET_KEY_FILES='compose.yaml data'
                export RAMET_PREPARE='ramet up --name s; ramet cp data s-a:/data; ramet group snapshot s --tag stack; ramet down -t 0 s'
                template() { job gitlab 'ramet group clone stack --name c > /dev/null; ramet exec c-a cat /data; ramet down -t 0 c > /dev/null;'"$finish"; }
                echo one > data; template; template; echo two > data; RAMET_PREPARE+=$'\\n: a\\n: b' template; RAMET_PREPARE+=$'\\n: b\\n: a' template; ls .ramet/snapshots | wc -l
                """));
    }
}
