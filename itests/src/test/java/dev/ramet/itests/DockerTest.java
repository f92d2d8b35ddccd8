package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.Terminal;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Docker's API, through Docker's own clients. */
class DockerTest {
    private static final String FUNCTIONS = """
            export DOCKER_HOST=unix://$(docker_socket)
            box=builtin/busybox
            status() { local status=0; "$@" > /dev/null 2> complaint || status=$?; echo $status; }
            refused() { local cause=$1; shift; [ $(status "$@") != 0 ] && grep -q -- "$cause" complaint || { echo "$*" | cat - complaint >&2; return 1; }; }
            api() { curl -s --unix-socket "${DOCKER_HOST#unix://}" -w '%{http_code}\\n' "${@:2}" "http://localhost$1"; }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    @BeforeAll
    static void makeTheImage() {
        HOST.assumeDocker();
        TestImages.toolbox(HOST);
        run("docker pull -q $box; skopeo copy -q oci:toolbox:latest docker-archive:toolbox.tar:toolbox:1");
    }

    private static String run(String script) {
        return HOST.text(FUNCTIONS + script);
    }

    @Test
    void runCarriesStreamsAndStatus() {
        assertEquals("""
                1.44 600
                out A=1 /tmp 7 box
                3 err
                same
                127 126""", run("""
                echo $(docker version -f '{{.Server.APIVersion}}') $(stat -Lc %a "${DOCKER_HOST#unix://}")
                docker run --rm -e A=1 -w /tmp -u 7 -h box $box sh -c 'echo out A=$A $PWD $(id -u) $(hostname); echo err >&2; exit 3' 2> err || echo $? $(< err)
                head -c 3M /dev/urandom > noise; docker run --rm -i $box cat < noise | cmp - noise && echo same
                echo $(status docker run --rm $box absent) $(status docker run --rm $box /etc)
                [ -z "$(docker ps -aq)" ]
                """));
    }

    @Test
    void aContainerLivesItsLife() {
        assertEquals("""
                created 0001
                web
                page
                two three
                three
                err
                5 exec
                127
                paused
                512MiB
                9 exited 9
                again
                137
                create start pause unpause kill die stop start kill die destroy""", run("""
                began=$(date +%s.%N)
                quietly docker create --name web -m 512m -l role=web -p 80 --stop-signal USR1 $box sh -c \\
                    'trap "exit 9" USR1; echo page > /tmp/index.html; httpd -h /tmp; [ ! -e /seen ] || echo again; touch /seen; echo err >&2; sleep 0.5; printf "one\\\\ntwo\\\\nthree\\\\n"; while sleep 0.1; do :; done'
                docker inspect -f '{{.State.Status}} {{slice .State.StartedAt 0 4}}' web
                quietly docker start web; eventually logged web three
                docker ps --format '{{.Names}}' -f label=role=web -f name=^/w -f ancestor=$box; docker ps -q -f label=role=db
                curl -s "http://$(docker port web 80)"
                echo $(docker logs --tail 2 web 2>&1 | grep -v err); docker logs web 2> err | tail -n 1; cat err
                echo $(status docker exec web sh -c 'exit 5') $(echo exec | docker exec -i web cat); status docker exec web absent
                quietly docker pause web; docker inspect -f '{{.State.Status}}' web; refused paused docker exec web true; quietly docker unpause web
                docker stats --no-stream --format '{{.MemUsage}}' web | sed -n 's/^[1-9].*MiB . //p'
                refused 'already in use' docker create --name web $box true; refused 'is running' docker rm web
                docker wait web > waited & quietly docker stop web; wait $!; echo $(< waited) $(docker inspect -f '{{.State.Status}} {{.State.ExitCode}}' web)
                quietly docker start web; eventually logged web again; docker logs web 2>&1 | grep again
                quietly docker kill web; docker wait web; quietly docker rm web; refused 'No such container' docker logs web
                echo $(docker events --since $began --until $(date +%s.%N) -f container=web --format '{{.Action}}' | grep -v ^exec_)
                """));
    }

    @Slow
    @Test
    void inputGoesOnAfterARestartOfTheDaemon() {
        assertEquals("first second", run("""
                quietly docker run -di --name cat $box cat
                send() { echo $1 | docker attach --sig-proxy=false cat > /dev/null & eventually logged cat $1; kill $!; }
                send first; ramet daemon stop; DOCKER_HOST=unix://$(docker_socket); send second; echo $(docker logs cat)
                """));
    }

    @Slow
    @Test
    void aTerminalIsResized() {
        try (Terminal terminal = new Terminal(HOST)) {
            terminal.type("export DOCKER_HOST=unix://" + HOST.text("docker_socket"));
            for (String command : List.of(
                    "run -it --name t builtin/busybox",
                    "run -d --name u builtin/busybox sleep 999; docker exec -it u")) {
                terminal.resize(50, 100)
                        .type("clear; docker " + command + " sh")
                        .await("^/ #")
                        .resize(30, 90)
                        .type("until stty size | grep 90; do sleep 0.1; done; exit 4")
                        .await("^30 90$")
                        .await("^host>")
                        .type("echo status $?")
                        .await("^status 4$");
            }
        }
    }

    @Slow
    @Test
    void filesGoInAndOutWhetherItRunsOrNot() {
        assertEquals("""
                early 1234 staged
                written
                late
                kept
                lost start""", run("""
                mkdir -p tree/sub; echo early > tree/sub/file; echo staged > staged; echo late > late; echo kept > kept
                quietly docker create --name c $box sh -c 'echo $(cat /tmp/tree/sub/file) $(stat -c %u /staged) $(cat /staged); echo written > /out'
                tar c --owner 1234 staged | gzip > staged.tgz; [ $(api '/containers/c/archive?path=/' -T staged.tgz) = 200 ]
                docker cp -q tree c:/tmp; docker start -a c
                docker cp -q c:/out out; cat out; refused 'Could not find' docker cp c:/absent .
                quietly docker run -d --name r $box sleep 999; docker cp -q late r:/tmp/; docker cp -q tree r:/srv; docker exec r cat /tmp/late
                docker cp -q r:/srv/. back; diff -r tree back
                quietly docker create --name v -v data:/data $box true; docker cp -q kept v:/data; quietly docker rm v
                docker run --rm -v data:/data:ro $box cat /data/kept; quietly docker volume rm data
                quietly docker create --name bad $box echo start; quietly api '/containers/bad/archive?path=/nowhere' -T staged.tgz
                refused /nowhere docker start bad; echo lost $(docker start -a bad)
                """));
    }

    @Test
    void imagesAreLoadedNamedPulledAndRemoved() {
        assertEquals("""
                Loaded image: toolbox:1
                app:2 toolbox:1
                [FROM_IMAGE=yes]
                Untagged: app:2
                yes""", run("""
                docker load -i toolbox.tar; docker tag toolbox:1 app:2
                echo $(docker images --format '{{.Repository}}:{{.Tag}}' -f reference=app -f 'reference=tool*' | sort)
                docker image inspect -f '{{slice .Config.Env 1}}' app:2; docker rmi app:2; quietly docker rmi toolbox:1
                refused 'No such image' docker image inspect toolbox:1
                start_registry ada secret
                skopeo copy -q --dest-tls-verify=false --dest-creds ada:secret oci:toolbox:latest docker://127.0.0.1:15000/private
                refused 'log in' docker pull 127.0.0.1:15000/private
                mkdir -p login; echo '{"auths": {"127.0.0.1:15000": {"auth": "'$(printf ada:secret | base64)'"}}}' > login/config.json
                docker --config login run -q --rm 127.0.0.1:15000/private sh -c 'echo $FROM_IMAGE'
                [ -z "$(ls "$RAMET_HOME/docker/scratch")" ]
                """));
    }

    @Slow
    @Test
    void anImageIsSavedAndPushedAfterALogin() {
        assertEquals("Login Succeeded\nyes\nyes\nImages Containers Local Volumes Build Cache", run("""
            start_registry ada secret; at=127.0.0.1:15000; export DOCKER_CONFIG=$PWD/pusher
            docker tag $box $at/own; not docker push $at/own &> said; not docker login -u ada -p wrong $at &> said
            echo secret | docker login -u ada --password-stdin $at 2> said; quietly docker push $at/own; docker save -o own.tar $at/own; quietly docker rmi $at/own
            docker run -q --rm $at/own echo yes; quietly docker rmi $at/own
            quietly docker load -i own.tar; docker run --pull never --rm $at/own echo yes; quietly docker rmi $at/own
            echo $(docker system df --format '{{.Type}}')
            """));
    }

    @Test
    void aSnapshotIsAnImage() {
        assertEquals("""
                ramet.snapshot/warm
                remembered
                remembered
                remembered""", run("""
                quietly ramet run -d --name source -p 80 $box sh -c 'echo remembered > /dev/shm/index.html; httpd -h /dev/shm; echo up; sleep 999'
                eventually logged source up; quietly ramet snapshot create source --tag Warm
                docker images --format '{{.Repository}}' | grep snapshot
                quietly docker run -d --name one ramet.snapshot/warm; curl -s "http://$(docker port one 80)"; is one snapshot Warm
                quietly docker create --name two ramet.snapshot/warm; quietly docker create --rm --name unstarted $box true; ramet daemon stop; DOCKER_HOST=unix://$(docker_socket)
                refused 'No such container' docker start unstarted; quietly docker start two; curl -s "http://$(docker port two 80)"
                quietly docker network create inner; quietly docker run -d --network inner --network-alias db --name three ramet.snapshot/warm
                docker run --rm --network inner $box wget -qO- http://db
                refused 'other settings: arguments, environment' docker run -e A=1 ramet.snapshot/warm true
                refused 'ramet snapshot rm' docker rmi ramet.snapshot/warm
                quietly docker rm -f three; quietly docker network rm inner
                """));
    }

    @Test
    void composeBringsTwoServicesUpAndDown() {
        assertEquals("""
                client running
                server running healthy
                hello
                hello
                nothing is left""", run("""
                mkdir -p app/site; cd app; echo hello > site/index.html
                cat > compose.yaml <<'END'
                services:
                  server:
                    image: builtin/busybox
                    command: httpd -f -h /site
                    volumes: ["./site:/site:ro"]
                    ports: ["80"]
                    stop_grace_period: 0s
                    healthcheck: {test: "wget -qO- http://127.0.0.1", interval: 1s}
                  client:
                    image: builtin/busybox
                    command: sh -c "trap exit TERM; wget -qO /data/page http://server; echo fetched; sleep 999 & wait"
                    volumes: ["data:/data"]
                    depends_on: {server: {condition: service_healthy}}
                volumes: {data: {}}
                END
                docker compose up --wait; eventually eval 'docker compose logs client | grep fetched'
                docker compose ps --format '{{.Service}} {{.State}} {{.Health}}' | sed 's/ $//'
                docker compose exec -T client cat /data/page; curl -s "http://$(docker compose port server 80)"
                before=$(docker ps -q); docker compose up --wait; [ "$(docker ps -q)" = "$before" ]
                docker compose down -v
                echo nothing is left $(docker ps -aq; docker volume ls -q; docker network ls -q -f type=custom)
                """));
    }

    @Test
    void composeRecreatesAServiceAndHandsOnItsVolumes() {
        assertEquals("""
                1 seed 1 1 1
                2 seed 1 2 1 2 1 2
                2 seed 1 2 1 2 1 2
                shop-web-1 3
                nothing is left""", run("""
                mkdir -p shop/root/{bin,data,tmp}; cd shop; echo seed > root/data/log
                cp /bin/busybox root/bin; for name in sh cat httpd; do ln -sf busybox root/bin/$name; done; tar -C root -cf root.tar .
                umoci init --layout image; umoci new --image image:1; umoci raw add-layer --image image:1 root.tar
                umoci config --image image:1 --config.volume /data/; docker tag $(ramet image pull oci:image:1 | tail -n 1) stateful
                cat > compose.yaml <<'END'
                services:
                  web:
                    image: stateful
                    environment: {V: "${V}"}
                    command: sh -c 'for d in data named own; do echo $$V >> /$$d/log; done; echo $$V $$(cat /data/log /named/log /own/log) > /tmp/index.html; httpd -f -h /tmp'
                    ports: ["18080:80"]
                    volumes: ["named:/named", "/own"]
                    networks: {default: {aliases: [front]}}
                    stop_signal: KILL
                volumes: {named: {}}
                END
                for V in 1 2; do export V; docker compose up -d; eventually curl -f 127.0.0.1:18080; curl -s 127.0.0.1:18080; done
                docker run --rm --network shop_default $box wget -qO- http://front
                echo $(docker ps -a --format '{{.Names}}' -f name=shop) $(docker volume ls -q | wc -l)
                docker compose down -v; quietly docker rmi stateful
                echo nothing is left $(docker ps -aq -f name=shop; docker volume ls -q)
                """));
    }

    @Slow
    @Test
    void aRunningContainersVolumeCanBeMountedAgainAndItsSnapshotExported() {
        assertEquals("first\nfirst\nsecond\nfirst\nsecond", run("""
            quietly docker run -d --name first -v both:/v $box sh -c 'echo first > /v/f; echo up; sleep 999'; eventually logged first up
            docker run --rm -v both:/v $box sh -c 'cat /v/f; echo second >> /v/f'; docker exec first cat /v/f
            quietly ramet snapshot create first --tag s; quietly ramet snapshot export s s.ramet; quietly ramet snapshot rm s
            quietly docker rm -f first; quietly docker volume rm both
            quietly ramet snapshot import s.ramet; ramet exec $(ramet clone s) cat /v/f
            not docker create -v new:/v -v other:/v $box true 2> said; docker volume ls -q
            """));
    }

    @Slow
    @Test
    void onlyAnonymousVolumesGoWithTheirContainer() {
        assertEquals("""
                covered
                named
                ANONYMOUS named
                ANONYMOUS named
                ANONYMOUS named
                named
                named
                none""", run("""
                left() { echo $(docker volume ls -q | sed -E 's/^[0-9a-f]{32,}$/ANONYMOUS/' | LC_ALL=C sort); }
                mkdir -p project/keep; echo covered > project/keep/f
                docker run --rm -v $PWD/project:/app -v /app/keep -v named:/named $box rm -f /app/keep/f; cat project/keep/f; left
                quietly docker create --name gone -v /data -v named:/named $box true; quietly docker rm -v gone
                quietly docker create --name first -l role=first -v /data $box true; left
                volume=$(docker inspect -f '{{range .Mounts}}{{.Name}}{{end}}' first)
                quietly docker create --name rescuer -v $volume:/data $box true
                quietly docker volume prune -f; quietly docker container prune -f --filter label=role=first; refused 'No such' docker inspect --type container first; left
                quietly docker rm -v rescuer; left
                quietly docker volume prune -f; left
                quietly docker volume create --label spare labelled; quietly docker volume prune -af --filter label=spare; left
                quietly docker volume prune -af; echo none $(left)
                """));
    }

    @Slow
    @Test
    void aTakenPortIsRefusedAndTheStopSignalHoldsOnEveryFrontEnd() {
        assertEquals("""
                INT 7
                created
                2
                running""", run("""
                quietly docker run -d --name holder -p 18081:80 --stop-signal INT --stop-timeout 7 $box sh -c 'trap "exit 2" INT; echo up; while sleep 0.1; do :; done'
                docker inspect -f '{{.Config.StopSignal}} {{.Config.StopTimeout}}' holder; eventually logged holder up
                refused 18081 docker run -d --name second -p 18081:80 $box sleep 999; docker inspect -f '{{.State.Status}}' second
                quietly ramet stop holder; docker wait holder
                quietly docker start second; docker inspect -f '{{.State.Status}}' second; refused 18081 docker start holder
                """));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            --network host | a network, of its own
            --pid host | shares no namespace
            --device /dev/null | no device of the host
            --platform linux/riscv64 | not linux/riscv64
            -m 2m | 6 MiB
            -v /tmp/x.sock:/var/run/docker.sock | never given Docker
            """)
    void whatWouldChangeTheResultIsRefused(String option, String cause) {
        HOST.run(FUNCTIONS + "docker run " + option + " $box true").assertRefused(cause);
    }

    @Test
    void badRequestsGetDockersErrorShape() {
        assertEquals("""
                {"message":"Ramet does not support GET /absent"} 501
                {"message":"client version 1.99 is too new. Maximum supported API version is 1.44"} 400
                {"message":"Ramet does not support the filter colour here"} 400
                {"message":"Cmd must be a list"} 400
                {"message":"the request must be an object"} 400
                {"message":"the request is over the limit of 4 MiB"} 413
                400 400""", run("""
                say() { api "$@" | tr '\\n' ' ' | sed 's/ $/\\n/'; }
                say /absent; say /v1.99/info; say '/containers/json?filters=%7B%22colour%22:%5B%22red%22%5D%7D'
                say /containers/create -d '{"image": "builtin/busybox", "Cmd": 5}'; say /containers/create -d '[]'
                head -c 4194305 /dev/zero | say /containers/create --data-binary @-
                echo $(printf '[%.0s' {1..5000} | api /containers/create -o /dev/null -d @-) $(echo nonsense | socat - "UNIX:${DOCKER_HOST#unix://}" | head -n 1 | cut -d ' ' -f 2)
                """));
    }

    @Test
    void testcontainersRunsOnItsDefaultsAndIsCleanedUpAfter() throws IOException {
        HOST.runClient("WithTestcontainers", FUNCTIONS + """
                docker tag $(ramet image pull '%s' | tail -n 1) postgres:15
                """.formatted(TestImages.postgres()));
        run("""
                gone() { [ -z "$(docker ps -aq; docker network ls -q -f type=custom)" ]; }; eventually gone
                """);
    }

    @Slow
    @Test
    void aSnapshotOutlivesItsSourcesNetwork() {
        assertEquals("out\nname", run("""
                quietly docker network create old; quietly docker network create new
                quietly docker run -d --name one --network old -p 80 $box sh -c 'echo out > /index.html; httpd -f -h /'
                quietly docker run -d --name two $box sleep 999; quietly docker stop -t 0 two; docker network connect old two; quietly docker start two
                for vm in one two; do quietly ramet snapshot create $vm --tag $vm; done; quietly ramet network rm -f old
                quietly docker run -d --name a ramet.snapshot/one; curl -s "http://$(docker port a 80)"
                quietly docker create --name b ramet.snapshot/two; docker network connect --alias name new b; quietly docker start b
                docker exec b nslookup -type=a name. | sed -n 's/^Name:.//p'; quietly ramet network rm -f new
                """));
    }
}
