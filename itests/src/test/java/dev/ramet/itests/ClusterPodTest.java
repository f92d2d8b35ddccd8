package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Cluster;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Pods that are clones, on a real cluster. */
@Slow
class ClusterPodTest {
    @RegisterExtension
    static final Cluster CLUSTER = new Cluster();

    private static final String PODS = """
        R=%s; template() { ramet pod template --image %s "$@"; }
        of_pod() { kubectl get pod $1 -o "jsonpath={$2}"; }
        """.formatted(Cluster.REGISTRY, Cluster.RAMET_IMAGE);

    @BeforeAll
    static void installChart() {
        CLUSTER.installChart();
    }

    @Test
    void aDeploymentOfAWarmPostgresScalesAndEachNodeFetchesItOnce() throws IOException {
        CLUSTER.setVariable("POSTGRES", TestImages.postgres());
        assertEquals("""
        stored, through the Service
        6 pods on 2 nodes
        6 have the row and only their own write
        received fast shutdown request""", CLUSTER.run(PODS + """
        quietly ramet run -d --name source -m 512m -p 5432 --health-cmd 'pg_isready -q' "$POSTGRES"
        eventually sql source 'create table notes as select $$stored$$ as note'
        quietly ramet snapshot create source --tag warm; quietly ramet snapshot push warm $R/db:warm; quietly ramet rm -f source
        template --name db --replicas 1 $R/db:warm | quietly kubectl apply -f -; quietly kubectl rollout status deployment/db
        ask() { PGCONNECT_TIMEOUT=20 psql -XAtq -h $1 -U postgres -c "$2"; }
        service=$(kubectl get service db -o 'jsonpath={.spec.clusterIP}'); eventually ask $service 'select 1'
        echo $(ask $service 'select note from notes'), through the Service
        quietly kubectl scale deployment/db --replicas 6; quietly kubectl rollout status deployment/db
        each() { kubectl get pods -l app.kubernetes.io/name=db -o "jsonpath={.items[*]$1}" | tr ' ' '\\n'; }
        echo $(each .status.podIP | wc -w) pods on $(each .spec.nodeName | sort -u | wc -l) nodes
        for pod in $(each .status.podIP); do ask $pod "insert into notes values ('$pod')"; done
        for pod in $(each .status.podIP); do ask $pod 'select note from notes' | xargs | grep -x "stored $pod"; done > own
        echo $(wc -l < own) have the row and only their own write
        pod=$(each .metadata.name | head -1); ask $(of_pod $pod .status.podIP) 'select pg_sleep(999)' &> /dev/null &
        kubectl logs -f $pod > log & sleep 3; quietly kubectl delete deployment db --cascade=foreground; wait
        grep -o 'received fast shutdown request' log
        """, Duration.ofMinutes(15)).text());
        assertEquals(
                Cluster.NODES,
                CLUSTER.fetches().stream()
                        .filter(fetch -> fetch.path().startsWith("/v2/db/blobs/") && fetch.bytes() > 1000)
                        .map(Cluster.Fetch::node)
                        .filter(node -> !node.isEmpty())
                        .sorted()
                        .toList());
    }

    @Test
    void aPodHasItsWorkloadsReadinessLogAndStatus() {
        assertEquals(
                List.of("page", "False", "last words", "3"),
                CLUSTER.text(PODS + """
        quietly ramet run -d --name web -m 128m -p 80 --health-cmd 'test -e /page' --health-interval 1s --health-retries 1 builtin/busybox \\
          sh -c 'echo page > /page; httpd -h /; until [ -e /end ]; do sleep 0.1; done; echo last words; exit 3'
        eventually is web health healthy; quietly ramet snapshot create web --tag web; quietly ramet snapshot push web $R/web:warm; quietly ramet rm -f web
        template --name web $R/web:warm | sed 's/^spec:/&\\n  restartPolicy: Never/' | quietly kubectl apply -f -
        quietly kubectl wait --for=condition=Ready --timeout=200s pod/web; curl -s $(of_pod web .status.podIP)/page
        kubectl exec web -- ramet exec pod rm /page; quietly kubectl wait --for=condition=Ready=False --timeout=60s pod/web
        of_pod web '.status.conditions[?(@.type=="Ready")].status'; echo
        kubectl exec web -- ramet exec pod touch /end &> /dev/null || true; quietly kubectl wait --for='jsonpath={.status.phase}=Failed' --timeout=60s pod/web
        kubectl logs web | tail -1; of_pod web '.status.containerStatuses[0].state.terminated.exitCode'; quietly kubectl delete pod web
        """).lines().toList());
    }

    @Test
    void aRestrictedPodTakesTheSnapshotThatItsRightsAllow() {
        assertEquals(
                "Passing over quick\nemulated",
                CLUSTER.run(PODS + """
        push() { quietly ramet run -d --name $1 -m 128m -p 8080 "${@:2}" builtin/busybox sh -c "echo $1 > /name; exec httpd -f -p 8080 -h /"
          eventually ramet exec $1 wget -qO- localhost:8080/name; quietly ramet snapshot create $1 --tag $1; quietly ramet snapshot push $1 $R/any:$1; quietly ramet rm -f $1; }
        push quick; push emulated --hypervisor qemu --network user
        quietly kubectl create namespace strict; quietly kubectl label namespace strict pod-security.kubernetes.io/enforce=restricted
        template --namespace strict --restricted --no-node-cache $R/any:quick $R/any:emulated | quietly kubectl apply -f -
        kubectl() { command kubectl -n strict "$@"; }
        quietly kubectl wait --for=condition=Ready --timeout=400s pod/clone
        kubectl logs clone | sed -n 's/.*\\(Passing over \\).*any:\\(quick\\).*/\\1\\2/p'; curl -s $(of_pod clone .status.podIP):8080/name; quietly kubectl delete pod clone --now
        """, Duration.ofMinutes(15)).text());
    }
}
