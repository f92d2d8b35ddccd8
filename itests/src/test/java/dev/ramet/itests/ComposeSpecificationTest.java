package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The parts of Compose that go beyond one file of services, and projects that Docker's Compose has started. */
class ComposeSpecificationTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String PROJECT = """
        rm -rf p; mkdir -p p/part; cd p; echo from-file > key
        echo 'services: {box: {image: builtin/busybox, mem_limit: 64m, init: true, command: sleep 999}}' > base.yaml
        echo 'services: {part: {extends: {file: ../base.yaml, service: box}, volumes: [./:/here]}}' > part/compose.yaml
        cat > compose.yaml <<'END'
        include: [part/compose.yaml]
        services:
          main:
            extends: {file: base.yaml, service: box}
            command: sh -c 'echo started; sleep 999'
            secrets: [file, {source: variable, mode: 0400, uid: "7"}]
            configs: [{source: inline, target: /etc/inline}]
            post_start: [{command: touch /hooked}]
          worker: {extends: {file: base.yaml, service: box}, deploy: {replicas: "${WORKERS:-2}"}}
          tools: {extends: {file: base.yaml, service: box}, profiles: [debug]}
        secrets: {file: {file: key}, variable: {environment: KEY}}
        configs: {inline: {content: from-content}}
        END
        export KEY=from-variable
        names() { ramet ps -a --format '{{.Names}}' | sort | xargs; }
        """;

    @Test
    void aDryRunPrintsThePlanAndMakesNothing() {
        assertEquals("main part worker worker-2\nmain part tools worker worker-2\nmain", HOST.text(PROJECT + """
            planned() { ramet up --dry-run "$@" | awk '/busybox/ { print $1 }' | sort | xargs; }
            planned; planned --profile debug; planned main
            echo 'services: {main: {network_mode: host}}' > compose.override.yaml; fails network_mode ramet up --dry-run
            ramet ls -aq; ramet group ls -q; ramet network ls -q; ramet volume ls -q
            """));
    }

    @Slow
    @Test
    void upFollowsTheFilesAndThenTheirChanges() {
        assertEquals("""
            p-main p-part p-worker p-worker-2
            from-file from-variable from-content 7 400
            compose.yaml
            2
            p-main p-part p-tools p-worker p-worker-2 p-worker-3""", HOST.text(PROJECT + """
            quietly ramet up; names; id=$(field p-main id)
            ramet exec p-main sh -ec 'cd /run/secrets; ls /hooked > /dev/null; echo $(cat file variable) $(cat /etc/inline) $(stat -c "%u %a" variable)'
            ramet exec p-part ls /here; ramet exec p-main nslookup -type=a worker. | grep -c '^Address: '
            ramet logs | quietly grep 'main.*started'
            WORKERS=3 quietly ramet up --profile debug; names; is p-main id $id
            quietly ramet down -t 0; (cd ..; ramet ps -aq)
            """));
    }

    @Slow
    @Test
    void stepsRunOnceBeforeAServiceAndAFailedOneStopsIt() {
        assertEquals("own step\nsecond\nown step\nsecond", HOST.text("""
        rm -rf s; mkdir s; cd s; cat > compose.yaml <<'END'
        services:
          a:
            image: builtin/busybox
            command: sh -c 'cp /v/log /seen; sleep 999'
            scale: 2
            environment: [A=own, B=own]
            volumes: [v:/v]
            pre_start:
              - {command: sh -c 'echo $$A $$B >> /v/log', environment: [B=step]}
              - {command: [sh, -c, 'echo second >> /v/log; exit ${STATUS:-0}'], image: builtin/busybox}
        volumes: {v: {}}
        END
        STATUS=3 fails 'pre_start command ended with status 3' ramet up; ramet ls -aq; ramet volume ls -q
        quietly ramet up; quietly ramet up; ramet exec s-a cat /v/log; eventually ramet exec s-a-2 test -s /seen; ramet exec s-a-2 cat /seen
        """));
    }

    @Slow
    @Test
    void aProjectThatDockerComposeStartedIsAGroup() {
        HOST.assumeDocker();
        assertEquals("p\nbefore\nbefore\nbefore", HOST.text(PROJECT + """
            eval "$(ramet env docker)"; WORKERS=1 docker compose up -d 2> said; ramet group ls -q
            docker compose exec main sh -c 'echo before > /note'; quietly ramet group snapshot p
            docker compose exec main sh -c 'echo after > /note'; quietly ramet group clone p --name c
            ramet exec c-main cat /note; quietly ramet exec c-main nslookup -type=a part.
            quietly ramet group reset p; docker compose exec main cat /note
            docker compose down -t 0 2> said; ramet exec c-main cat /note; quietly ramet down -t 0 c; ramet ls -aq; ramet network ls -q
            """));
    }

    @Slow
    @Test
    void dockersClientsBuild() {
        HOST.assumeDocker();
        assertEquals("docker 12:34 Dockerfile kept\ncompose 12:34 Dockerfile kept", HOST.text(BuildTest.CONTEXT + """
            eval "$(ramet env docker)"
            quietly docker build -t app --build-arg WORD=docker app 2> said; docker run --rm app
            echo 'services: {a: {build: {context: app, args: [WORD=compose]}}}' > compose.yaml
            quietly docker compose -p p build 2> said; docker run --rm p-a
            echo 'RUN exit 7' >> app/Dockerfile; not docker build app &> said; grep -q 'status 7' said
                quietly ramet system prune -f
            """));
    }
}
