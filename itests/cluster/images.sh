# shellcheck shell=bash
# The cluster's images. Their layers are not compressed, and all but Ramet's own installation are kept in the cache.

LAYERS=${RAMET_TEST_LAYERS:-${XDG_CACHE_HOME:-$HOME/.cache}/ramet/test-cluster}

# cached_layer NAME KEY COMMAND...: COMMAND prints a tar archive. Prints the path of the layer, beside which is its digest.
cached_layer() {
  local file
  file=$LAYERS/$1-$(sha256sum <<<"$2" | cut -c 1-12).tar
  mkdir -p "$LAYERS"
  (
    flock 9
    [[ ! -e $file ]] || exit 0
    "${@:3}" >"$file.new" 9<&-
    sha256sum <"$file.new" | cut -c 1-64 >"$file.sha256"
    mv "$file.new" "$file"
  ) 9>"$file.lock"
  echo "$file"
}

# What distribution/Containerfile installs, and Python for simulations' host commands. It is this host's release, since a
# snapshot that is taken outside needs the same QEMU.
base_layer() {
  local packages release
  packages=$(printf '%s,' "${RUN_PACKAGES[@]%% *}")libstdc++6,zlib1g,tini,python3
  # shellcheck disable=SC1091
  release=$(. /etc/os-release && echo "$VERSION_CODENAME")
  # shellcheck disable=SC2016 # mmdebstrap runs the hook, with the new root as $1
  cached_layer base "$release $packages $("${OWN_QEMU#* }" --version)" \
    mmdebstrap --quiet --variant=minbase --format=tar --include="$packages" \
    --dpkgopt='path-exclude=/usr/share/doc/*' --dpkgopt='path-exclude=/usr/share/man/*' --dpkgopt='path-exclude=/usr/share/locale/*' \
    --customize-hook='chroot "$1" useradd --create-home --uid 1000 ramet' "$release" -
}

# tar_as PLACE FOLDER [OPTION...] MEMBER...
tar_as() {
  tar --create --owner 0 --group 0 --mode go=u-w --transform "flags=rh;s,^\.,$1," --directory "$2" "${@:3}"
}

# The build's own JDK, for which its AOT cache was recorded.
runtime_layer() {
  local jdk
  jdk=$(<"$INSTALLATION/lib/java-home")
  cached_layer runtime "$(stat -L -c '%n %s %Y' "$jdk/lib/modules")" tar_as usr/lib/ramet/runtime "$jdk" --dereference --ignore-failed-read \
    --exclude src.zip --exclude '*.jsa' --exclude ct.sym ./bin/java ./conf ./lib ./release
}

sentry_layer() {
  local sentry=${RAMET_TEST_SENTRY:-}
  [[ -n $sentry ]] || sentry=$(printf '%s\n' "${RAMET_CACHE:-$HOME/.cache/ramet}"/hypervisors/gvisor-* | tail -n 1)
  [[ -x $sentry ]] || die "gVisor is not built" "bin/ramet setup --hypervisor gvisor, or name a sentry in RAMET_TEST_SENTRY"
  cached_layer sentry "$(stat -c '%n %s %Y' "$sentry")" tar_as usr/lib/ramet/libexec "${sentry%/*}" "./${sentry##*/}"
}

installation_layer() {
  local added=$CLUSTER/image/added
  mkdir -p "$added"/{usr/bin,etc/containers}
  ln -s ../lib/ramet/bin/ramet "$added/usr/bin/ramet"
  cp -R "$CLUSTER/registries.conf.d" "$added/etc/containers"
  tar_as usr/lib/ramet "$INSTALLATION" --exclude java-home . --directory "$added" usr/bin/ramet etc/containers/registries.conf.d >"$added.tar"
  echo "$added.tar"
}

# lend_to_registry REPOSITORY FILE DIGEST: spares copying a cached layer, since a push skips what the registry has.
lend_to_registry() {
  local store=$CLUSTER/registry/docker/registry/v2
  mkdir -p "$store/blobs/sha256/${3:0:2}/$3" "$store/repositories/$1/_layers/sha256/$3"
  ln -sf "$2" "$store/blobs/sha256/${3:0:2}/$3/data"
  printf 'sha256:%s' "$3" >"$store/repositories/$1/_layers/sha256/$3/link"
}

# push_image NAME CONFIG LAYER...: CONFIG is the object "config" of the image's configuration.
push_image() {
  local layout=$CLUSTER/image/layout repository=${1%:*} layer digest layers='' digests=''
  mkdir -p "$layout/blobs/sha256"
  descriptor() {
    if [[ -e $2.sha256 ]]; then digest=$(<"$2.sha256"); else digest=$(sha256sum <"$2" | cut -c 1-64); fi
    ln -sf "$2" "$layout/blobs/sha256/$digest"
    if [[ -e $2.sha256 ]]; then lend_to_registry "$repository" "$2" "$digest"; fi
    printf '{"mediaType": "application/vnd.oci.image.%s", "digest": "sha256:%s", "size": %s}' "$1" "$digest" "$(stat -c %s "$2")"
  }
  for layer in "${@:3}"; do
    layer=$(descriptor layer.v1.tar "$layer")
    layers+=,$layer
    digests+=,\"$(grep -o 'sha256:[0-9a-f]*' <<<"$layer")\"
  done
  printf '{"os": "linux", "architecture": "%s", "config": %s, "rootfs": {"type": "layers", "diff_ids": [%s]}}' \
    "$(dpkg --print-architecture)" "$2" "${digests#,}" >"$CLUSTER/image/config"
  printf '{"schemaVersion": 2, "mediaType": "application/vnd.oci.image.manifest.v1+json", "config": %s, "layers": [%s]}' \
    "$(descriptor config.v1+json "$CLUSTER/image/config")" "${layers#,}" >"$CLUSTER/image/manifest"
  printf '{"schemaVersion": 2, "manifests": [%s]}' "$(descriptor manifest.v1+json "$CLUSTER/image/manifest")" >"$layout/index.json"
  echo '{"imageLayoutVersion": "1.0.0"}' >"$layout/oci-layout"
  inside skopeo copy --quiet --preserve-digests "oci:$layout" "docker://$REGISTRY/$1"
  rm -rf "$CLUSTER/image"
}

# It is every pod's sandbox image too.
push_busybox() {
  local root=$CLUSTER/image/root applet
  mkdir -p "$root"/{bin,tmp}
  chmod 1777 "$root/tmp"
  cp /bin/busybox "$root/bin"
  for applet in $(/bin/busybox --list | grep -vx busybox); do ln -s busybox "$root/bin/$applet"; done
  tar --create --directory "$root" --file "$root.tar" .
  push_image busybox:test '{"Env": ["PATH=/bin"], "Cmd": ["sleep", "2147483647"]}' "$root.tar"
}

push_ramet() {
  local base runtime sentry own
  rm -rf "$CLUSTER/image"
  base=$(base_layer)
  runtime=$(runtime_layer)
  sentry=$(sentry_layer)
  own=$(installation_layer)
  push_image ramet:test '{"User": "1000:1000", "WorkingDir": "/home/ramet", "Entrypoint": ["tini", "--"], "Cmd": ["ramet", "daemon", "run"],
    "Env": ["PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin"]}' "$base" "$runtime" "$sentry" "$own"
}

# The tag stays the same, so a node that has it would not ask again.
pull_ramet() {
  local name pulls=() pull
  for name in "${NODES[@]}"; do
    is_up "$name" || continue
    await "$name's containerd" "$SELF" node "$name" ctr version
    "$SELF" node "$name" ctr --namespace k8s.io images pull --plain-http "$REGISTRY/ramet:test" >/dev/null &
    pulls+=($!)
  done
  for pull in "${pulls[@]}"; do wait "$pull"; done
}
