# shellcheck shell=bash
# Each node sees a cgroup of its own as the root of each hierarchy, so its kubelet finds no other's pods.
# The file "cgroups" has a line for each hierarchy: its type, mount point and mount options, and the cluster's cgroup in it.

choose_cgroups() {
  local name=test-cluster-$$ type place options own
  findmnt --raw --noheadings --types cgroup,cgroup2 --output FSTYPE,TARGET,FS-OPTIONS | while read -r type place options; do
    # Below the caller's, whose limits then hold. In version 2 a cgroup with processes cannot give its children controllers.
    own=''
    [[ $type == cgroup2 ]] || own=$(sed -n "s/^[0-9]*:\(.*,\)\?${options##*,}://p" /proc/self/cgroup)
    echo "$type $place $options $place${own%/}/$name"
  done >"$CLUSTER/cgroups"
}

make_cgroup() {
  local file
  mkdir -p "$1"
  for file in cpuset.cpus cpuset.mems; do
    if [[ -e $1/tasks && -e $1/$file && -z $(<"$1/$file") ]]; then cat "$1/../$file" >"$1/$file"; fi
  done
}

pass_controllers_down() {
  local controller
  for controller in $(<"$1/cgroup.controllers"); do echo "+$controller" >"$1/cgroup.subtree_control"; done
}

join_cgroups() {
  local type cgroup
  while read -r type _ _ cgroup; do
    make_cgroup "$cgroup"
    [[ $type == cgroup ]] || pass_controllers_down "$cgroup"
    [[ ! -d $cgroup/$1 ]] || remove_cgroup "$cgroup/$1"
    make_cgroup "$cgroup/$1"
    echo $BASHPID >"$cgroup/$1/cgroup.procs"
  done <"$CLUSTER/cgroups"
}

# In the node's cgroup namespace.
mount_cgroups() {
  local type place options
  umount --recursive --lazy /sys/fs/cgroup
  mount -t sysfs -o ro sysfs /sys
  grep -q ' /sys/fs/cgroup ' "$CLUSTER/cgroups" || mount -t tmpfs tmpfs /sys/fs/cgroup
  while read -r type place options _; do
    mkdir -p "$place"
    mount -t "$type" -o "$options" "$type" "$place"
    if [[ $type == cgroup2 ]]; then
      mkdir "$place/init"
      echo $$ >"$place/init/cgroup.procs"
    fi
  done <"$CLUSTER/cgroups"
}

# A killed process stays in its cgroup for a moment.
remove_cgroup() {
  local end=$((SECONDS + 60))
  until [[ ! -d $1 ]] || find "$1" -depth -type d -delete 2>/dev/null; do
    ((SECONDS < end)) || die "the cgroup $1 is still in use"
    sleep 0.1
  done
}

remove_cgroups() {
  local cgroup
  while read -r _ _ _ cgroup; do remove_cgroup "$cgroup"; done <"$CLUSTER/cgroups"
}
