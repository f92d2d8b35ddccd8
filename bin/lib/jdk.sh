# shellcheck shell=bash
# Finds or installs the JDK, together with the other packages that a build needs.

source bin/lib/install.sh

JDK_VERSION=25
# Where the distribution has no such package, the JDK goes here, and the link "current" appears once it is whole.
PRIVATE_JDK=${XDG_CACHE_HOME:-${HOME:-$PWD/target}/.cache}/ramet/jdk-$JDK_VERSION
ADOPTIUM_API=${RAMET_ADOPTIUM_API:-https://api.adoptium.net}

is_usable_jdk() {
  local version='JAVA_VERSION="([0-9]+)'
  [[ -x $1/bin/javac && -r $1/release && $(<"$1/release") =~ $version ]] && ((BASH_REMATCH[1] >= JDK_VERSION))
}

# Exports JAVA_HOME, if there is a JDK that will do.
find_jdk() {
  local candidate
  for candidate in ${JAVA_HOME:+"$JAVA_HOME"} /usr/lib/jvm/*"$JDK_VERSION"* /usr/lib/jvm/* "$PRIVATE_JDK/current"; do
    if is_usable_jdk "$candidate"; then
      JAVA_HOME=$(readlink -f -- "$candidate")
      export JAVA_HOME
      return 0
    fi
  done
  return 1
}

# Installs the packages given, those of the build and a JDK, where they are missing, and exports JAVA_HOME.
install_toolchain() {
  local entries=("${BUILD_PACKAGES[@]}" "$@")
  if ! has_old_packages; then
    entries+=("${GO_PACKAGES[@]}")
  elif ! type -P go >/dev/null; then
    if is_ubuntu_22; then entries+=("$GO_OF_UBUNTU_22"); else entries+=("$GO_OF_DEBIAN_12"); fi
  fi
  if find_jdk; then
    install_missing "${entries[@]}"
  elif os_release_has VERSION_CODENAME=trixie; then
    install_missing "${entries[@]}" "openjdk-$JDK_VERSION-jdk-headless /usr/lib/jvm/java-$JDK_VERSION-openjdk-$(own_architecture)/bin/javac"
  else
    install_missing "${entries[@]}"
    install_portable_jdk
  fi
  find_jdk || die "there is no JDK $JDK_VERSION" "install one, and set JAVA_HOME to it"
}

# One that is built for old systems too.
install_portable_jdk() {
  if type -P micromamba >/dev/null; then
    install_private_jdk "conda-forge's OpenJDK" fetch_from_conda_forge
  else
    install_private_jdk "Eclipse Temurin" fetch_from_adoptium
  fi
}

# install_private_jdk NAME FETCHER
install_private_jdk() (
  confirm "download $1 $JDK_VERSION into $PRIVATE_JDK?" || die_without_jdk "there is no JDK $JDK_VERSION"
  mkdir -p "$PRIVATE_JDK"
  # Other checkouts share the folder.
  lock_folder "$PRIVATE_JDK"
  if is_usable_jdk "$PRIVATE_JDK/current"; then return; fi
  say "downloading $1 $JDK_VERSION"
  rm -rf "${PRIVATE_JDK:?}"/{current,files}
  "$2" "$PRIVATE_JDK/files"
)

fetch_from_conda_forge() {
  micromamba create --quiet --yes --prefix "$1" --override-channels --channel conda-forge "openjdk=$JDK_VERSION" ||
    die_without_jdk "micromamba could not install openjdk $JDK_VERSION"
  ln -s "$1/lib/jvm" "$PRIVATE_JDK/current"
}

fetch_from_adoptium() {
  local curl=(curl --fail --silent --show-error --retry 3 --connect-timeout 30 --proto-redir '=https')
  local latest=$ADOPTIUM_API/v3/binary/latest/$JDK_VERSION/ga/linux/${HOSTTYPE/x86_64/x64}/jdk/hotspot/normal/eclipse
  local archive=$1/jdk.tar.gz url expected actual
  mkdir "$1"
  # The API redirects to the release's archive, beside which lies its checksum.
  if ! url=$("${curl[@]}" --output /dev/null --write-out '%{redirect_url}' "$latest") ||
    ! expected=$("${curl[@]}" --location --url "$url.sha256.txt") ||
    ! "${curl[@]}" --location --output "$archive" --url "$url"; then
    die_without_jdk "cannot download the JDK from $ADOPTIUM_API"
  fi
  actual=$(sha256sum <"$archive")
  [[ ${actual%% *} == "${expected%% *}" ]] || die_without_jdk "$url does not match its checksum"
  tar --extract --file "$archive" --directory "$1" --strip-components 1 --no-same-owner
  rm "$archive"
  ln -s "$1" "$PRIVATE_JDK/current"
}

die_without_jdk() {
  die "$1" "try again, or install JDK $JDK_VERSION yourself and set JAVA_HOME to it"
}
