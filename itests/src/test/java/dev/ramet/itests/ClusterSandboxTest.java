package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Cluster;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestImages;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The chart's two gateways and two nodes on a real cluster. What the clients do is in {@code src/test/e2b/cluster.py}. */
@Slow
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ClusterSandboxTest {
    @RegisterExtension
    static final Cluster CLUSTER = new Cluster();

    private static final Duration LIMIT = Duration.ofMinutes(15);

    @BeforeAll
    static void installTheChart() throws IOException {
        Map.of(
                        "PYTHONPATH",
                        TestImages.e2bClients() + "/python",
                        "PYTHONDONTWRITEBYTECODE",
                        "1",
                        "E2B_API_URL",
                        "https://ramet-sandboxes",
                        "E2B_SANDBOX_URL",
                        "https://ramet-sandboxes",
                        "RAMET",
                        Cluster.RAMET_IMAGE,
                        "BUSYBOX",
                        Cluster.BUSYBOX_IMAGE,
                        "WARM",
                        Cluster.REGISTRY + "/warm:1",
                        "CHECKOUT",
                        Checkout.ROOT.toString())
                .forEach(CLUSTER::setVariable);
        CLUSTER.run("""
                ramet run -d --name source --init -m 128m --egress deny "$BUSYBOX"
                ramet snapshot create source --tag warm; ramet rm -f -t 0 source; ramet snapshot push warm "$WARM"
                token() { ramet token create "$1" --template base --template warm --vms "$2" --memory "$3" > "$1.key"; }
                token ada 10 2g; token few 3 384m; token big 2 4g; token gone 1 128m; token filler 20 4g
                kubectl create secret generic ramet-tokens --from-file="$RAMET_HOME/tokens.json"
                cat > values.yaml <<END
                image: $RAMET
                sandboxes:
                  enabled: true
                  images: {base: "$BUSYBOX"}
                  snapshots: {warm: "$WARM"}
                  nodes: {vmMemory: 2Gi, pool: 1, lostAfterSeconds: 5, resources: {requests: {cpu: 100m, memory: 512Mi, ephemeral-storage: 100Mi}}}
                END
                helm install ramet "$CHECKOUT/distribution/helm/ramet" --values values.yaml --wait
                kubectl get secret ramet-sandboxes-tls -o 'jsonpath={.data.ca\\.crt}' | base64 -d > ca.crt
                kubectl get secret ramet-sandboxes -o 'jsonpath={.data.owner\\.token}' | base64 -d > owner.key
                echo "$(kubectl get service ramet-sandboxes -o 'jsonpath={.spec.clusterIP}') ramet-sandboxes" >> "$CLUSTER/hosts"
                """, LIMIT).text();
    }

    @BeforeEach
    void putOnePodOfEachKindOnEachNode() {
        play("spread_out");
    }

    private static void play(String scenario) {
        CLUSTER.run("""
                        SSL_CERT_FILE=$PWD/ca.crt E2B_API_KEY=$(cat ada.key) python3 "$CHECKOUT/itests/src/test/e2b/cluster.py" %s ||
                          { kubectl get pods,leases -o wide; kubectl logs -l app.kubernetes.io/name=ramet --prefix --tail 30; false; } >&2
                        """.formatted(scenario), LIMIT).text();
    }

    @Order(1)
    @ParameterizedTest
    @ValueSource(
            strings = {
                "http_api",
                "e2b_client",
                "quotas_and_expiry",
                "revoked_token",
                "drain",
                "upgrade",
                "no_room",
                "refused_move",
                "crashes",
                "stopped_node"
            })
    void throughTheGateways(String scenario) {
        play(scenario);
    }

    /** The manual's calculation rests on these counts. */
    @Order(2)
    @Test
    void tenSandboxesCostTheApiServerFiveRequestsEachAndTheRegistryNone() throws IOException {
        int fetches = CLUSTER.fetches().size();
        int earlier = CLUSTER.requests().size();
        play("short_lives");
        List<Cluster.Request> all = CLUSTER.requests();
        assertEquals(
                Map.of("get", 10L, "create", 10L, "patch", 20L, "delete", 10L),
                all.subList(earlier, all.size()).stream()
                        .filter(request -> request.user().contains(":ramet-sandbox-")
                                && !request.verb().equals("watch"))
                        .collect(Collectors.groupingBy(Cluster.Request::verb, Collectors.counting())));
        assertEquals(fetches, CLUSTER.fetches().size());
    }

    @Order(3)
    @Test
    void removingTheChartLeavesNoPodOrLease() {
        play("removal");
    }
}
