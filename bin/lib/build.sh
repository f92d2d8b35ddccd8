# shellcheck shell=bash
# Keeps the distribution in step with the sources.

source bin/lib/jdk.sh

SOURCES=(pom.xml bnd.bnd .mvn bnd bundles shell-commands sdk distribution agent native config)
CLIENT=distribution/target/ramet/bin/ramet
# Exists only after a build that ran to its end. The first line is that build's JDK, the rest its sources.
STAMP=distribution/target/ramet.stamp

# Comparing a listing, not times, also notices a deleted file, an older file put back and a moved checkout.
list_sources() {
  local path present=()
  for path in "${SOURCES[@]}"; do
    [[ ! -e $path ]] || present+=("$path")
  done
  printf '%s\n' "$PWD"
  find "${present[@]}" -ignore_readdir_race -name target -type d ! -path '*/src/*' -prune \
    -o ! -type d ! -name '*~' ! -name '.*.sw?' -printf '%p %s %T@\n'
}

is_built() {
  local jdk
  [[ -x $CLIENT ]] && read -r jdk 2>/dev/null <"$STAMP" && [[ -x $jdk/bin/java ]] &&
    [[ $(printf '%s\n' "$jdk" && list_sources) == "$(<"$STAMP")" ]]
}

build_when_stale() {
  find_missing "${RUN_PACKAGES[@]}"
  if ((${#missing_packages[@]} == 0)) && is_built; then return; fi

  lock_folder "$PWD"
  if is_built; then
    install_missing "${RUN_PACKAGES[@]}"
  else
    [[ -w . ]] || die "$PWD needs a build, but is not writable" "run bin/ramet once as its owner"
    install_toolchain "${RUN_PACKAGES[@]}"
    build
  fi
}

install_for_command() {
  local other_platform='platform[ =](linux/)?(arm64|aarch64)'
  [[ $HOSTTYPE != aarch64 ]] || other_platform='platform[ =](linux/)?(amd64|x86_64)'
  [[ ! $* =~ $other_platform ]] || install_missing "$OTHER_QEMU"
[[ ${1-} == @(setup|demo) ]] || return 0
  if [[ " $* " =~ hypervisor[\ =]gvisor\  ]] || [[ ! -w /dev/kvm ]] ||
    { [[ $HOSTTYPE != aarch64 ]] && ! grep -qwE 'vmx|svm' /proc/cpuinfo; }; then
    (install_go) || true
  fi
  [[ ! " $* " =~ profile[\ =]minimal\  ]] || install_missing "${KERNEL_PACKAGES[@]}"
  [[ ! " $* " =~ profile[\ =]podman\  ]] || install_missing "${SYSTEM_PACKAGES[@]}"
  [[ ! " $* " =~ \ --store[\ =] ]] || install_missing "${STORE_PACKAGES[@]}"
  [[ ! " $* " =~ \ --store-key-file[\ =] ]] || install_missing "${ENCRYPTED_STORE_PACKAGES[@]}"
}

build() {
  local sources
  # Listed beforehand, so that a file edited during the build makes it stale.
  sources=$(list_sources)
  rm -f "$STAMP"
  say "building (the first build downloads its libraries and takes a few minutes)"
  mvn -B -q -DskipTests package -pl distribution -am || die "the build failed" "correct what Maven reports above"
  [[ -x $CLIENT ]] || die "the build left no $CLIENT"
  # The next command starts a daemon with the new code, which adopts the running VMs.
  "$CLIENT" daemon stop 9<&- || say "the daemon still runs the old build; stop it with: bin/ramet daemon stop"
  printf '%s\n' "$JAVA_HOME" "$sources" >"$STAMP.new"
  mv "$STAMP.new" "$STAMP"
}
