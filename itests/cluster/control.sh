# shellcheck shell=bash
# The cluster's outer namespaces: the control plane, the registry, the name server, and the bridge that joins the nodes.

# add_user NAME: each has all rights, and differs only in the audit log.
add_user() {
  local token
  token=$(openssl rand -hex 16)
  echo "$token,$1,$1,system:masters" >>"$CLUSTER/tokens.csv"
  cat >"$CLUSTER/$1.conf" <<END
apiVersion: v1
kind: Config
current-context: test
clusters: [{name: test, cluster: {server: "https://$CONTROL:6443", certificate-authority: "$CLUSTER/api.crt"}}]
users: [{name: $1, user: {token: "$token"}}]
contexts: [{name: test, context: {cluster: test, user: $1}}]
END
}

write_control_files() (
  cd "$CLUSTER" || return
  for user in admin controller-manager scheduler dns "${NODES[@]}"; do add_user "$user"; done
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 30 -subj /CN=test-cluster -keyout api.key -out api.crt \
    -addext "subjectAltName=IP:$CONTROL,IP:$API_SERVICE,DNS:kubernetes.default.svc,DNS:kubernetes.default" 2>/dev/null
  openssl ecparam -genkey -name prime256v1 -noout -out accounts.key
  echo '{"apiVersion": "audit.k8s.io/v1", "kind": "Policy", "omitStages": ["RequestReceived"], "rules": [{"level": "Metadata"}]}' >audit.json
  cat >registry.yml <<END
version: 0.1
log: {level: error}
storage: {filesystem: {rootdirectory: "$CLUSTER/registry"}, delete: {enabled: true}}
http: {addr: ":${REGISTRY#*:}"}
END
  mkdir registries.conf.d services
  printf '[[registry]]\nlocation = "%s"\ninsecure = true\n' "$REGISTRY" >registries.conf.d/test-cluster.conf
  printf '127.0.0.1 localhost control\n%s %s\n' "$CONTROL" "${REGISTRY%:*}" >hosts
  printf 'nameserver %s\n' "$CONTROL" >resolv.conf
)

make_network() {
  ip -batch - <<END
link set lo up
link add nodes address 02:00:00:77:00:01 type bridge
address add $CONTROL/24 dev nodes
link set nodes up
route add 10.78.1.0/24 via 10.77.0.11
route add 10.78.2.0/24 via 10.77.0.12
link add nowhere type veth peer name nowhere-end
link set nowhere up
link set nowhere-end up
route add default dev nowhere
END
}

# Each Service with an address gets its name. Those without one get none.
name_services() {
  local template='{{range .items}}{{if and .spec.clusterIP (ne .spec.clusterIP "None")}}'
  template+='{{.spec.clusterIP}} {{.metadata.name}}.{{.metadata.namespace}}.svc.cluster.local{{"\n"}}{{end}}{{end}}'
  export KUBECONFIG=$CLUSTER/dns.conf KUBECACHEDIR=$CLUSTER/kubectl
  while sleep 1; do
    kubectl get services --all-namespaces --watch --output name | while read -r _; do
      kubectl get services --all-namespaces --output go-template="$template" >services/.new && mv services/.new services/all
    done || true
  done
}

run_control_plane() {
  in_background api-server kube-apiserver --etcd-servers http://127.0.0.1:2379 --advertise-address "$CONTROL" \
    --service-cluster-ip-range "$SERVICES" --tls-cert-file api.crt --tls-private-key-file api.key --token-auth-file tokens.csv \
    --authorization-mode RBAC --service-account-issuer https://kubernetes.default.svc --service-account-key-file accounts.key \
    --service-account-signing-key-file accounts.key --kubelet-preferred-address-types InternalIP \
    --audit-policy-file audit.json --audit-log-path logs/audit.log --audit-log-maxsize 0 \
    --default-not-ready-toleration-seconds 5 --default-unreachable-toleration-seconds 5
  await "the API server" kubectl --kubeconfig admin.conf get --raw /readyz
  in_background controller-manager kube-controller-manager --kubeconfig controller-manager.conf --leader-elect=false --secure-port 0 \
    --service-account-private-key-file accounts.key --root-ca-file api.crt --flex-volume-plugin-dir /run/flex \
    --node-monitor-period 2s --node-monitor-grace-period 20s
  in_background scheduler kube-scheduler --kubeconfig scheduler.conf --leader-elect=false --secure-port 0
  in_background services name_services
  wait
}

# This is the first process, so all else ends with it.
run_control() {
  cd "$CLUSTER" || return
  hostname control
  mount -t tmpfs -o mode=755 tmpfs /run
  mount --bind hosts /etc/hosts
  mount --bind resolv.conf /etc/resolv.conf
  mount --bind registries.conf.d /etc/containers/registries.conf.d
  make_network
  touch network-ready
  unset {http,https,all}_proxy {HTTP,HTTPS,ALL}_PROXY
  in_background registry docker-registry serve registry.yml
  in_background dns dnsmasq --no-daemon --conf-file=/dev/null --no-resolv --local '/#/' --listen-address "$CONTROL" --bind-interfaces --hostsdir "$CLUSTER/services"
  # In memory, since a busy disk would make it miss its deadlines.
  in_background etcd etcd --data-dir /run/etcd --heartbeat-interval 500 --election-timeout 2500
  run_control_plane
}
