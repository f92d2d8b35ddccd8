package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Cluster;
import dev.ramet.itests.rig.Slow;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The installation's Helm chart, on a real cluster. */
@Slow
class ChartTest {
    @RegisterExtension
    static final Cluster CLUSTER = new Cluster();

    private static final String FUNCTIONS =
            """
            CHART='%s/share/helm/ramet' IMAGE=%s BUSYBOX=%s REGISTRY=%s
            install() { quietly helm upgrade --install ramet "$CHART" --set image=$IMAGE --wait "$@"; }
            # refused CAUSE COMMAND...
            refused() { not "${@:2}" &> said && grep -q -- "$1" said || { cat said >&2; return 1; }; }
            """.formatted(Checkout.INSTALLATION, Cluster.RAMET_IMAGE, Cluster.BUSYBOX_IMAGE, Cluster.REGISTRY);

    @Test
    void itPassesLintAndRefusesBadValues() {
        CLUSTER.text(FUNCTIONS + """
                helm lint --strict "$CHART" --set image=$IMAGE
                with() { helm template "$CHART" --set image=$IMAGE "$@"; }
                refused 'set image=REFERENCE' helm template "$CHART"
                refused maxSize with --set cache.maxSize=20GB; refused maxsize with --set cache.maxsize=20Gi
                refused hostPath with --set cache.hostPath=/var/lib; refused hostPath with --set cache.hostPath=/var/ramet/../ramet
                with --set networkPolicy.enabled=false,metrics.annotations=false,sweeps.admissionPolicy=false > plain
                not grep -E 'NetworkPolicy|prometheus|Admission' plain
                with --set nodeSelector.pool=vms --namespace 123 | kubectl apply --dry-run=client -f -
                """);
    }

    @Test
    void eachNodeHasACacheThatOutlivesAnUpgradeAndGoesWithTheChart() {
        assertEquals("""
                node-1 node-2
                ramet_cache_limit_bytes 21474836480
                ramet_cache_limit_bytes 21474836480
                ramet_cache_limit_bytes 524288000
                ramet_cache_limit_bytes 524288000
                node-1 node-2
                0 files""", CLUSTER.run(FUNCTIONS + """
                quietly kubectl create namespace team; eventually kubectl -n team get serviceaccount/default configmap/kube-root-ca.crt
                kinds=$(kubectl api-resources --verbs list -o name | grep -vE '^(events|componentstatuses|endpoints)' | paste -sd,)
                everything() { kubectl get $kinds -n team -o name | sort; }; everything > before
                install -n team
                for node in node-1 node-2; do
                  quietly kubectl -n team run $node --image $BUSYBOX --restart Never --overrides '{"spec": {"nodeName": "'$node'", "securityContext": {"runAsUser": 1000},
                    "volumes": [{"name": "c", "persistentVolumeClaim": {"claimName": "ramet-cache"}}],
                    "containers": [{"name": "c", "image": "'$BUSYBOX'", "volumeMounts": [{"name": "c", "mountPath": "/cache"}],
                      "command": ["sh", "-ec", "mkdir /cache/.closed; hostname > /cache/.closed/note; chmod 500 /cache/.closed"]}]}}'
                done
                quietly kubectl -n team wait --for 'jsonpath={.status.phase}=Succeeded' pod/node-1 pod/node-2 --timeout 120s; quietly kubectl -n team delete pod node-1 node-2
                notes() { cat "$CLUSTER"/node-?/var/lib/ramet-team/cache/.closed/note | xargs; }; notes
                limits() {
                  for url in $(kubectl -n team get pods -o 'jsonpath={range .items[*]}{.status.podIP}:{.metadata.annotations.prometheus\\.io/port}{.metadata.annotations.prometheus\\.io/path} {end}'); do
                    curl -fsS $url > metrics; promtool check metrics < metrics >&2; grep ^ramet_cache_limit metrics
                  done
                }; limits
                install -n team --set cache.maxSize=500Mi; quietly kubectl -n team rollout status daemonset/ramet-cache; limits; notes
                quietly helm uninstall ramet -n team
                echo $(find "$CLUSTER"/node-?/var/lib/ramet-team -mindepth 1 | wc -l) files
                as_before() { everything | diff before -; }; eventually as_before || as_before >&2
                """, Duration.ofMinutes(10)).text());
    }

    @Test
    void theRoleRunsASweepAndNoJobWithMoreRights() {
        CLUSTER.run(FUNCTIONS + """
                quietly kubectl create serviceaccount ann
                install --set-json 'sweeps.subjects=[{"kind": "ServiceAccount", "name": "ann", "namespace": "default"}]'
                trap "helm uninstall ramet --kubeconfig $KUBECONFIG" EXIT
                sed "s/token: .*}}/token: $(kubectl create token ann)}}/" $KUBECONFIG > ann.conf; export KUBECONFIG=$PWD/ann.conf
                refused forbidden kubectl get secrets; refused forbidden kubectl run a --image $BUSYBOX
                mkdir project; cd project
                echo '{services: {a: {image: builtin/busybox, mem_limit: 128m, command: sleep 9999}}, x-ramet-sim: {duration: 1s, checks: {safety: {any: {command: "true"}}}}}' > compose.yaml
                sweep() { ramet sim run . --seeds 1..2 -j 1 --kubernetes --registry $REGISTRY/sweeps --image $IMAGE "$@"; }
                sweep; cd; (cd project; sweep --dry-run --registry-secret login) > job.yaml
                changed() {
                  kubectl patch --local -f job.yaml -o yaml --type json -p '[{"op": "add", "path": "/spec/template/spec/'$1'", "value": '"$2"'}]' |
                    kubectl create --dry-run=server -f -
                }
                changed priority 0
                refused "none of the node's" changed hostPID true
                refused "none of the node's" changed containers/0/ports '[{"containerPort": 80, "hostPort": 80}]'
                refused 'user and group 1000' changed containers/0/securityContext/runAsUser 0
                refused 'user and group 1000' changed containers/0/securityContext/capabilities/add '["SYS_ADMIN"]'
                refused 'user and group 1000' changed initContainers '[{"name": "i", "image": "i"}]'
                refused 'mounts only' changed volumes/- '{"name": "v", "hostPath": {"path": "/var"}}'
                refused 'mounts only' changed volumes/- '{"name": "v", "secret": {"secretName": "ramet-sandboxes"}}'
                refused 'mounts only' changed volumes/- '{"name": "v", "projected": {"sources": [{"serviceAccountToken": {"path": "t"}}]}}'
                refused 'no service account' changed automountServiceAccountToken true
                refused 'no service account' changed containers/0/envFrom '[{"secretRef": {"name": "s"}}]'
                """, Duration.ofMinutes(10)).text();
    }
}
