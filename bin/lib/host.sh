# shellcheck shell=bash
# Talking to the user, and what kind of host this is.

say() {
  printf 'ramet: %s\n' "$1" >&2
}

# die CAUSE [FIX]
die() {
  say "$1"
  [[ -z ${2:-} ]] || printf 'Fix: %s\n' "$2" >&2
  exit 1
}

# Standard input says nothing here: it belongs to the command, and may well be a pipe.
user_is_present() {
  [[ ${CI:-} != true && -t 2 ]] && { : </dev/tty; } 2>/dev/null
}

# Succeeds unless there is a user to ask who says no. Setting already_confirmed spares the question.
confirm() {
  [[ -z ${already_confirmed:-} ]] && user_is_present || return 0
  local answer
  read -r -p "ramet: $1 [Y/n] " answer </dev/tty && [[ ${answer,,} =~ ^(y|yes|)$ ]]
}

# Prints nothing and starts no process, as it runs before every command.
os_release_has() {
  local line
  [[ -r /etc/os-release ]] || return 1
  while read -r line; do
    [[ ${line//\"/} != "$1" ]] || return 0
  done </etc/os-release
  return 1
}

# Whether the host is this distribution, or one that is made from it.
is_like() {
  local key value
  [[ -r /etc/os-release ]] || return 1
  while IFS='=' read -r key value; do
    [[ $key != ID?(_LIKE) || " ${value//[\"\']/} " != *" $1 "* ]] || return 0
  done </etc/os-release
  return 1
}

uses_apt() {
  is_like debian || is_like ubuntu
}

uses_dnf() {
  is_like fedora
}

# Debian 12 and Ubuntu 22.04, which have no Go or Compose of a version that will do.
has_old_packages() {
  os_release_has VERSION_CODENAME=bookworm || is_ubuntu_22
}

is_ubuntu_22() {
  os_release_has VERSION_CODENAME=jammy || os_release_has UBUNTU_CODENAME=jammy
}

# As Debian and OCI name it.
own_architecture() {
  if [[ $HOSTTYPE == aarch64 ]]; then echo arm64; else echo amd64; fi
}

# Waits for an exclusive lock on a folder, and holds it on descriptor 9 until the shell exits.
lock_folder() {
  exec 9<"$1"
  flock --nonblock 9 || {
    say "waiting for another process that is working in $1"
    flock 9
  }
}
