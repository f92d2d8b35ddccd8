# shellcheck shell=bash
# A node: containerd, the kubelet and kube-proxy. It sees this host's files read-only, and has a /var and a /run of its own.

# The kubelet would write these to the host's kernel. So it is shown plain files that hold what it wants, and told to change none.
KUBELET_SYSCTLS=(vm/overcommit_memory=1 vm/panic_on_oom=0 kernel/panic=10 kernel/panic_on_oops=1
  kernel/keys/root_maxkeys=1000000 kernel/keys/root_maxbytes=25000000)

write_node_files() {
  local name=$1 number=${1#node-}
  mkdir -p /run/node/{cni,"hosts/$REGISTRY"}
  echo "[host.\"http://$REGISTRY\"]" >"/run/node/hosts/$REGISTRY/hosts.toml"
  cat >/run/node/containerd.toml <<END
version = 2
disabled_plugins = ["io.containerd.internal.v1.opt"]
[plugins."io.containerd.grpc.v1.cri"]
sandbox_image = "$REGISTRY/busybox:test"
restrict_oom_score_adj = true
disable_apparmor = true
cni = {bin_dir = "/usr/lib/cni", conf_dir = "/run/node/cni"}
registry = {config_path = "/run/node/hosts"}
END
  cat >/run/node/cni/pods.conflist <<END
{"cniVersion": "1.0.0", "name": "pods", "plugins": [{"type": "ptp",
  "ipam": {"type": "host-local", "dataDir": "/run/node/addresses", "subnet": "10.78.$number.0/24", "routes": [{"dst": "0.0.0.0/0"}]}}]}
END
  cat >/run/node/kubelet.yaml <<END
apiVersion: kubelet.config.k8s.io/v1beta1
kind: KubeletConfiguration
authentication: {anonymous: {enabled: true}, webhook: {enabled: false}}
authorization: {mode: AlwaysAllow}
clusterDNS: [$CONTROL]
clusterDomain: cluster.local
protectKernelDefaults: true
oomScoreAdj: 0
failSwapOn: false
failCgroupV1: false
cgroupsPerQOS: false
enforceNodeAllocatable: []
makeIPTablesUtilChains: false
evictionHard: {memory.available: "0%"}
imageGCHighThresholdPercent: 100
nodeLeaseDurationSeconds: 16
nodeStatusUpdateFrequency: 4s
nodeStatusReportFrequency: 5m
volumePluginDir: /run/node/volume-plugins
END
  cat >/run/node/proxy.yaml <<END
apiVersion: kubeproxy.config.k8s.io/v1alpha1
kind: KubeProxyConfiguration
clientConnection: {kubeconfig: "$CLUSTER/$name.conf"}
mode: nftables
clusterCIDR: $PODS
oomScoreAdj: 0
conntrack: {maxPerCore: 0, min: 0, tcpEstablishedTimeout: 0s, tcpCloseWaitTimeout: 0s}
END
}

mount_node() {
  local setting
  mount -t tmpfs -o mode=755 tmpfs /run
  mount_cgroups
  for setting in "${KUBELET_SYSCTLS[@]}"; do
    install -D -m 644 /dev/stdin "/run/sysctl/${setting%=*}" <<<"${setting#*=}"
    mount --bind "/run/sysctl/${setting%=*}" "/proc/sys/${setting%=*}"
  done
  # As distributions have it.
  mount -t tmpfs -o mode=755 tmpfs /dev/net
  mknod -m 666 /dev/net/tun c 10 200
  mkdir -p "$CLUSTER/$1"/var/{lib,log,tmp}
  ln -sfn /run "$CLUSTER/$1/var/run"
  mount --bind "$CLUSTER/$1/var" /var
  mount -o remount,bind,ro /
  mount --make-rshared /
}

run_node() {
  local name=$1 number=${1#node-}
  hostname "$name"
  until ip link show eth0 &>/dev/null; do sleep 0.05; done
  ip -batch - <<END
link set lo up
address add 10.77.0.1$number/24 dev eth0
link set eth0 up
route add default via $CONTROL
route add 10.78.$((3 - number)).0/24 via 10.77.0.1$((3 - number))
END
  echo 1 >/proc/sys/net/ipv4/ip_forward
  mount_node "$name"
  write_node_files "$name"
  export TMPDIR=/var/tmp
  containerd --config /run/node/containerd.toml &>>/var/log/containerd.log &
  await containerd ctr version
  kubelet --config /run/node/kubelet.yaml --kubeconfig "$CLUSTER/$name.conf" --node-ip "10.77.0.1$number" &>>/var/log/kubelet.log &
  await "the node's registration" kubectl get node "$name"
  kube-proxy --config /run/node/proxy.yaml &>>/var/log/kube-proxy.log &
  wait
}

is_up() {
  [[ -e $CLUSTER/$1.pid ]]
}

# The outer namespace reaches Services through the first node that is up.
route_services() {
  local name
  for name in "${NODES[@]}"; do
    if is_up "$name"; then ip route replace "$SERVICES" via "10.77.0.1${name#node-}" && return; fi
  done
}

boot_node() {
  local name=$1 process
  ! is_up "$name" || die "$name is up"
  # The first unshare stays outside the node's cgroups, and kills the node when it is killed itself.
  in_background "$name" setsid unshare --net --mount --uts --ipc --pid --fork --mount-proc --kill-child "$SELF" confine-node "$name"
  process=$!
  await "$name's network" test ! /proc/$process/ns/net -ef /proc/self/ns/net
  ip link add "$name" master nodes up type veth peer name eth0 address "02:00:00:77:00:1${name#node-}" netns $process
  echo $process >"$CLUSTER/$name.pid"
  route_services
}

confine_node() {
  join_cgroups "$1"
  exec unshare --cgroup "$SELF" run-node "$1"
}

await_node() {
  await "$1" "$SELF" node "$1" curl --fail --silent http://127.0.0.1:10256/healthz
  await "$1" inside kubectl wait --for condition=Ready "node/$1"
}

start_node() {
  boot_node "$1"
  await_node "$1"
}

stop_node() {
  is_up "$1" || die "$1 is down"
  ip link delete "$1"
  kill -KILL "$(<"$CLUSTER/$1.pid")"
  rm "$CLUSTER/$1.pid"
  route_services
}

node() {
  local nsenter
  is_up "$1" || die "$1 is down"
  nsenter_words "$(<"$CLUSTER/$1.pid")"
  exec "${nsenter[@]}" env TMPDIR=/var/tmp "${@:2}"
}
