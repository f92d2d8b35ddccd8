# shellcheck shell=bash
# Finds and installs missing packages. The entries are those of packages.sh. An installation has a copy of all three files.

# shellcheck source=bin/lib/host.sh
source "${BASH_SOURCE[0]%/*}/host.sh"
# shellcheck source=bin/lib/packages.sh
source "${BASH_SOURCE[0]%/*}/packages.sh"

# Sets missing_packages, by the names that this host's package manager knows, and missing_proofs for the entries given.
find_missing() {
  local entry package proof with_apt=false with_dnf=false
  missing_packages=()
  missing_proofs=()
  if uses_apt; then with_apt=true; elif uses_dnf; then with_dnf=true; fi
  for entry in "$@"; do
    package=${entry%% *}
    proof=${entry#* }
    if $with_apt; then proof=${proof% *}; else proof=${proof#* }; fi
    if $with_dnf; then package=${FEDORA_NAMES[$package]:-$package}; fi
    # Ubuntu 22.04 does not have it, and Ramet then uses another network mode.
    if ! is_present "$proof" && ! { [[ $package == passt ]] && is_ubuntu_22; }; then
      missing_packages+=("$package")
      missing_proofs+=("$proof")
    fi
  done
}

is_present() {
  case $1 in
    /*) [[ -e $1 ]] ;;
    # An ordinary user's PATH lacks the sbin folders.
    *) [[ -x /usr/bin/$1 || -x /usr/sbin/$1 || -x /sbin/$1 ]] || type -P "$1" >/dev/null ;;
  esac
}

# Sets sudo to the words that run a command as root.
# find_sudo PROBLEM BY_HAND
find_sudo() {
  sudo=()
  ((EUID != 0)) || return 0
  type -P sudo >/dev/null || die "$1, and there is no sudo" "as root, run: ${2//sudo /}"
  sudo=(sudo)
  user_is_present || sudo+=(--non-interactive)
}

# install_missing [--no-services] ENTRY...
install_missing() {
  local wrapper=() sudo prefix='' by_hand
  if [[ $1 == --no-services ]]; then
    wrapper=("$PWD/bin/lib/without-services")
    shift
  fi
  find_missing "$@"
  ((${#missing_packages[@]} > 0)) || return 0
  ((EUID == 0)) || prefix='sudo '
  if uses_apt; then
    by_hand="${prefix}apt-get update && $prefix${wrapper[*]:+${wrapper[*]@Q} }apt-get install --no-install-recommends ${missing_packages[*]}"
  elif uses_dnf; then
    by_hand="${prefix}dnf install ${missing_packages[*]}"
  else
    die "this host lacks: ${missing_proofs[*]}" "install them with its package manager; Debian has them in ${missing_packages[*]}"
  fi
  find_sudo "packages are missing" "$by_hand"
  confirm "install ${missing_packages[*]}?" || die "packages are missing" "$by_hand"
  "${sudo[@]}" true || die "packages are missing, and sudo was refused" "$by_hand"

  say "installing ${missing_packages[*]}; this may take a few minutes"
  if uses_apt; then
    # One broken source fails the update, though the lists that matter may have arrived.
    "${sudo[@]}" apt-get -qq update 9<&- || say "apt-get update failed; trying the lists at hand"
    "${sudo[@]}" "${wrapper[@]}" env DEBIAN_FRONTEND=noninteractive \
      apt-get -qq -o DPkg::Lock::Timeout=300 -o DPkg::Use-Pty=false install --no-install-recommends "${missing_packages[@]}"
  else
    "${sudo[@]}" dnf --quiet --assumeyes --setopt=install_weak_deps=False install "${missing_packages[@]}"
  fi >/dev/null 9<&- || die "the packages could not be installed" "$by_hand"
}

# Go builds gVisor, and fetches the toolchain for that.
install_go() {
  if { uses_apt || uses_dnf; } && ! has_old_packages; then install_missing "${GO_PACKAGES[@]}"; fi
}
