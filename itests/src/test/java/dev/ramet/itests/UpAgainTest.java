package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import dev.ramet.itests.rig.TestImages;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A project that is edited while it is up. */
@Slow
class UpAgainTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().onQuickestEngine();

    private static final String PROJECT = """
        rm -rf shop; mkdir -p shop/below; cd shop
        cat > compose.yaml <<'END'
        services:
          db:
            image: ${IMAGE:-builtin/busybox}
            mem_limit: 128m
            command: sleep 999
            ports: ["18080:80"]
            networks: {default: {aliases: [store]}}
            volumes: [./data:/shared, named:/named, /anonymous]
          web: {image: builtin/busybox, mem_limit: 128m, command: sleep 999, depends_on: [db]}
        volumes: {named: }
        END
        echo 'services: {db: {environment: {V: "${V:-1}"}}}' > compose.override.yaml; echo COMPOSE_PROJECT_NAME=p > .env
        fill() { ramet exec p-db sh -c "for place in $*; do echo \\$place > /\\$place/note; done"; }
        """;

    @Test
    void aChangedServiceIsRecreatedWithItsDataAndNoOtherIs() {
        assertEquals("2 shared named anonymous\n127.0.0.1:18080\np-db p-web", HOST.text(PROJECT + """
        quietly ramet up; fill shared named anonymous; db=$(field p-db id); web=$(field p-web id)
        address() { ramet exec p-web nslookup -type=a store. | sed -n 's/^Address: //p' | grep .; }; before=$(address)
        (cd below; quietly ramet up); is p-db id $db
        V=2 IMAGE=oci:absent fails 'the service db' ramet up; is p-db id $db; is p-db status running
        V=2 quietly ramet up; not is p-db id $db; is p-web id $web; [ $(address) = $before ]
        ramet exec p-db sh -c 'echo $V $(cat /shared/note /named/note /anonymous/note)'; ramet port p-db 80
        ramet ls -a | awk 'NR > 1 { print $2 }' | sort | xargs
        cp -R . ../other; (cd ../other; fails 'belongs to the project in' ramet up); fails 'would remove its volumes' ramet up --ttl 1h
        quietly ramet down -t 0 -v; ramet volume ls -q; ramet ls -aq; [ -e data/note ]
        """));
    }

    @Test
    void anUpThatCannotStartIsRefusedBeforeAnythingStopsAndARenamedMemberStaysOne() {
        assertEquals("anonymous\np-db p-web\np_named", HOST.text(PROJECT + """
        quietly ramet up; fill anonymous; pid=$(field p-db pid)
        quietly ramet run -d --name other -m 128m -p 18081:80 -v taken:/taken builtin/busybox sleep 999
        refused() { echo "$2" > compose.override.yaml; fails "$1" ramet up; is p-db pid $pid; }
        refused 'cannot publish on 127.0.0.1:18081' '{services: {db: {ports: ["18081:81"], volumes: ["new:/new"]}}, volumes: {new: }}'
        refused 'cannot publish on 127.0.0.1:18080' 'services: {db: {hostname: x}, web: {ports: ["18080:80"]}}'
        refused 'in use by the VM other' '{services: {db: {volumes: ["taken:/taken"]}}, volumes: {taken: {external: true}}}'
        quietly ramet rename p-db mine; quietly ramet rename other p-db; echo 'services: {db: {hostname: x}}' > compose.override.yaml
        fails 'needs the name p-db' ramet up; is mine pid $pid; quietly ramet rm -f -t 0 p-db; quietly ramet volume rm taken
        quietly ramet group snapshot p; quietly ramet group clone p --name c; quietly ramet rename c-web moved; quietly ramet group reset c
        quietly ramet down -t 0 c; quietly ramet snapshot rm p; quietly ramet up; ramet exec p-db cat /anonymous/note
        ramet ls -a | awk 'NR > 1 { print $2 }' | sort | xargs
        quietly ramet rm -f -v -t 0 p-db; quietly ramet rename p-web site; quietly ramet down -t 0; ramet ls -aq
        ramet down -v 2> /dev/null; ramet volume ls -q
        """));
    }

    @Test
    void aTestsGroupLeavesTheProjectAloneAndTakesItsForksAlong() {
        assertEquals("shared named\nmine\nprecious", HOST.text(PROJECT + """
        echo '{services: {db: {volumes: ["named:/named"]}}, volumes: {named: {name: precious}, unused: {name: unused}}}' > compose.override.yaml
        quietly ramet volume create unused; empty=$(ramet group digest); quietly ramet up; [ $(ramet group digest) = $empty ]
        fill shared named; digest=$(ramet group digest); [ $digest != $empty ]

        quietly ramet up -p test --isolated --ttl 1h; ramet exec test-db sh -ec 'cat /shared/note; [ ! -e /named/note ]; echo x | tee /shared/note /named/note' > /dev/null
        fork=$(ramet fork test-web); [ $(field $fork expires) = $(field test-web expires) ]; quietly ramet rm -f -t 0 $fork
        quietly ramet down -t 0 -v test; [ $(ramet group digest) = $digest ]; ramet exec p-db cat /shared/note /named/note | xargs
        quietly ramet rm -f -v -t 0 p-db; quietly ramet down -t 0; quietly ramet up --own-address --ttl 1h; not quietly grep 127.0.0.1: <(ramet port p-db 80)
        ramet exec p-db sh -c 'echo mine > /named/note; cat /named/note'; quietly ramet down -t 0 -v; ramet volume ls -q | grep -v unused
        quietly ramet down -v 2> /dev/null; ramet volume rm unused > /dev/null; ramet volume ls -q
        """));
    }

    @Test
    void servicesComeAndGoAndAnImagesVolumeIsHandedOn() {
        TestImages.toolbox(HOST);
        assertEquals("kept\nrestarted\np-db p-new p-web\np-db p-web", HOST.text(PROJECT + """
        umoci config --image ../toolbox:latest --tag with-volume --config.volume /kept; export IMAGE=oci:../toolbox:with-volume
        names() { ramet ls -a | awk 'NR > 1 { print $2 }' | sort | xargs; }
        quietly ramet up; fill kept; web=$(field p-web id); pid=$(field p-web pid)
        cat > compose.override.yaml <<'END'
        services:
          db: {networks: [back]}
          web: {depends_on: {db: {condition: service_started, restart: true}}}
          new: {image: builtin/busybox, mem_limit: 128m, command: sleep 999, networks: [back]}
        networks: {back: }
        END
        quietly ramet up; ramet exec p-db cat /kept/note; is p-web id $web; not is p-web pid $pid; echo restarted
        quietly ramet exec p-new nslookup -type=a db.; not quietly ramet exec p-new nslookup -type=a store.
        sed -i /new:/d compose.override.yaml; quietly ramet up 2> said; grep -q 'new is no longer in the file' said; names
        quietly ramet rm -f -t 0 p-new; quietly ramet up; quietly ramet group snapshot p; quietly ramet snapshot rm p; names
        echo 'volumes: {named: {external: true}}' > compose.override.yaml; fails 'no external volume named' ramet up
        quietly ramet down -t 0 -v; ramet volume ls -q; ramet network ls -q
        """));
    }
}
