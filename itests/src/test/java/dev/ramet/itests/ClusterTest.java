package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Cluster;
import dev.ramet.itests.rig.Slow;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What Ramet can do in a pod with each security context, and what the other tests rely on in the cluster. */
@Slow
class ClusterTest {
    @RegisterExtension
    static final Cluster CLUSTER = new Cluster();

    /** {@code pod NAME SECCOMP MOUNTS VOLUMES} starts an idle one, as an ordinary user with no capability. */
    private static final String POD = """
            pod() { quietly kubectl apply -f - <<END
            ---
            {apiVersion: v1, kind: Pod, metadata: {name: $1}, spec: {nodeName: node-1, terminationGracePeriodSeconds: 0, volumes: [$4],
              containers: [{name: ramet, image: "%s", args: [sleep, infinity], volumeMounts: [$3],
                securityContext: {runAsNonRoot: true, allowPrivilegeEscalation: false, capabilities: {drop: [ALL]}, seccompProfile: {type: $2}}}]}}
            END
              quietly kubectl wait --for condition=Ready pod/$1 --timeout 120s; }
            """.formatted(Cluster.RAMET_IMAGE);

    @AfterEach
    void deletePods() {
        CLUSTER.text("kubectl delete deployments,pods --all");
    }

    @Test
    void withUserNamespacesAndATapGvisorRunsConfinedOnANetwork() {
        assertEquals("4.19.0-gvisor\n2\n10.77.0.1\nrepositories\n1", CLUSTER.text(POD + """
                pod open Unconfined '{name: tun, mountPath: /dev/net/tun}' '{name: tun, hostPath: {path: /dev/net/tun, type: CharDevice}}'
                cat > script <<'END'
                mkdir -m 700 $RAMET_HOME; printf '[confinement]\\nrequire = ["files", "user"]\\n' > $RAMET_HOME/config.toml
                ramet network create n >&2; ramet run -d --name a --network n builtin/busybox httpd -f -h / >&2
                ramet run -d --name b -p 80 builtin/busybox httpd -f -h / >&2
                ramet run --rm --network n builtin/busybox sh -c 'wget -qO /dev/null a/etc/hostname && uname -r'
                for vm in $(ramet fork b -n 2); do curl -fs $(ramet port $vm 80)/etc/machine-id; done | sort -u | wc -l
                ramet exec b nslookup -type=a registry.test 10.77.0.1 | sed -n 's/^Address: //p'
                ramet exec b wget -qO- registry.test:5000/v2/_catalog | grep -o repositories
                grep -l ramet.aot /proc/[0-9]*/maps 2> /dev/null | wc -l
                END
                kubectl exec open -- env RAMET_HOME=/home/ramet/home bash -ec "$(< script)"
                """));
    }

    @Test
    void underTheRestrictedProfileItEmulates() {
        assertEquals("qemu emulated user\n4.19.0-gvisor", CLUSTER.text(POD + """
                quietly kubectl label namespace default pod-security.kubernetes.io/enforce=restricted
                trap 'quietly kubectl label namespace default pod-security.kubernetes.io/enforce-' EXIT
                pod closed RuntimeDefault
                ramet() { kubectl exec closed -- ramet "$@"; }
                quietly ramet run -d --name a -m 256m builtin/busybox sleep 999; echo $(field a hypervisor) $(field a accelerator) $(field a network)
                ramet run --rm --network none builtin/busybox uname -r
                """));
    }

    @Test
    void aServiceOutlivesItsNode() throws IOException {
        CLUSTER.text("""
                quietly kubectl cordon node-1
                quietly kubectl create deployment web --image %s -- sh -c 'trap exit TERM; httpd -f -h /etc & wait'
                quietly kubectl expose deployment web --port 80; kubectl wait --for condition=Available deployment/web --timeout 120s
                quietly kubectl uncordon node-1
                """.formatted(Cluster.BUSYBOX_IMAGE));
        CLUSTER.text(POD + """
                pod client RuntimeDefault; ask() { kubectl exec client -- curl -fsm 2 web/hostname; }
                eventually ask; first=$(ask)
                cluster stop-node node-2; not ask
                eventually ask; test "$(ask)" != "$first"
                curl -fs $(kubectl get service web -o jsonpath={.spec.clusterIP})/hostname
                cluster start-node node-2
                kubectl exec client -- curl -fs registry.test:5000/v2/busybox/tags/list
                kubectl exec client -- sh -c 'cd /run/secrets/kubernetes.io/serviceaccount
                  curl -s --cacert ca.crt -H "Authorization: Bearer $(cat token)" https://kubernetes.default.svc/api/v1/secrets'
                """);
        assertEquals(
                List.of("node-1"),
                CLUSTER.fetches().stream()
                        .filter(fetch -> fetch.path().endsWith("/tags/list") && fetch.bytes() > 0)
                        .map(Cluster.Fetch::node)
                        .toList());
        assertTrue(CLUSTER.requests()
                .contains(new Cluster.Request("system:serviceaccount:default:default", "list", "secrets", 403)));
    }
}
