# shellcheck shell=bash
# Makes the lab host's kernel, initramfs and, for arm64, its root, from Debian's packages.

WORK=$PWD/itests/target/work

# debian_apt RELEASE ARCHITECTURE TOOL ARGUMENT...: apt-get or apt-cache, with lists of its own and nothing installed.
debian_apt() {
  local state=$WORK/apt/$1-$2 options
  options=(-qq -o APT::Sandbox::User="$(id -un)" -o Acquire::Languages=none -o APT::Architecture="$2" -o APT::Architectures="$2"
    -o Dir::Etc::SourceList="$state/sources.list" -o Dir::Etc::SourceParts=- -o Dir::State::Lists="$state/lists"
    -o Dir::State::status=/dev/null -o Dir::Cache="$state/cache" -o Debug::NoLocking=1)
  if [[ ! -e $state/updated ]]; then
    mkdir -p "$state"/{lists/partial,cache}
    echo "deb [signed-by=/usr/share/keyrings/debian-archive-keyring.gpg] http://deb.debian.org/debian $1 main" >"$state/sources.list"
    apt-get "${options[@]}" update >&2
    touch "$state/updated"
  fi
  "$3" "${options[@]}" "${@:4}"
}

# unpack_kernel FOLDER RELEASE ARCHITECTURE METAPACKAGE. The cloud kernel, which guests boot, cannot mount the host's files.
unpack_kernel() (
  local package draft=$1.new
  package=$(debian_apt "$2" "$3" apt-cache depends "$4" | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p' | head -n 1)
  [[ -n $package ]] || die "Debian $2 has no $4"
  say "fetching $package for the lab host"
  rm -rf "$draft"
  mkdir -p "$draft"
  cd "$draft" || return
  debian_apt "$2" "$3" apt-get download "$package"
  dpkg-deb --fsys-tarfile ./*.deb | tar --extract --exclude='*/sound' --exclude='*/drivers/'{gpu,media,net/*/,scsi,usb}
  [[ -d lib ]] || mv usr/lib lib
  mv boot/vmlinuz-* vmlinuz
  PATH=$PATH:/usr/sbin:/sbin depmod --basedir . "$(basename lib/modules/*)"
  rm -rf ./*.deb boot usr
  mv "$draft" "$1"
)

# unpack_root FOLDER RELEASE ARCHITECTURE PACKAGE...: a system with these packages, though none of their scripts has run.
unpack_root() (
  local draft=$1.new debs=$1.packages package
  say "fetching Debian $2 for $3"
  rm -rf "$draft"
  mkdir -p "$draft/var/lib/dpkg"/{info,updates} "$debs/partial"
  debian_apt "$2" "$3" apt-get -o Dir::Cache::Archives="$debs" install --yes --download-only --no-install-recommends '?essential' "${@:4}"
  for package in "$debs"/base-files_*.deb "$debs"/*.deb; do
    dpkg-deb --fsys-tarfile "$package" | tar --extract --keep-directory-symlink --no-same-owner --exclude=./usr/share/{doc,man,locale} --directory "$draft"
  done
  for package in "$debs"/*.deb; do
    printf 'Status: install ok installed\n%s\n\n' "$(dpkg-deb --field "$package")"
  done >"$draft/var/lib/dpkg/status"
  cp "$draft/usr/share/base-passwd/passwd.master" "$draft/etc/passwd"
  cp "$draft/usr/share/base-passwd/group.master" "$draft/etc/group"
  ln -s mawk "$draft/usr/bin/awk"
  rm -rf "$debs"
  mv "$draft" "$1"
)

# Sets ARM64_ROOT to a Debian 13 with a JDK, and all that Ramet's package needs.
prepare_arm64_root() {
  ARM64_ROOT=$WORK/lab-root-arm64
  mkdir -p "$WORK"
  (
    lock_folder "$WORK"
    local entries=("$QEMU_ARM64" "$QEMU_AMD64" "${RUN_PACKAGES[@]:1}" "${LAB_PACKAGES[@]}" mawk mount procps "openjdk-$JDK_VERSION-jdk-headless")
    [[ -d $ARM64_ROOT ]] || unpack_root "$ARM64_ROOT" trixie arm64 "${entries[@]%% *}"
  )
}

# prepare_boot_files FOLDER KERNEL_FOLDER BUSYBOX: leaves the initramfs in the first.
prepare_boot_files() (
  local tree=$1/initramfs.tree module number=10
  mkdir -p "$tree"/{bin,modules,dev,proc}
  cp itests/lab/init itests/lab/start-job "$tree"
  cp "$3" "$tree/bin"

  while read -r module; do
    if [[ $module == *.xz ]]; then xz -dc "$module"; else cat "$module"; fi >"$tree/modules/$((number++)).ko"
  done < <(PATH=$PATH:/usr/sbin:/sbin modprobe --dirname "$2" --set-version "$(basename "$2"/lib/modules/*)" \
    --show-depends --all virtio_pci virtio_blk virtio_console 9pnet_virtio 9p overlay ext4 |
    sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++')
  cd "$tree" || return
  find . | busybox cpio -o -H newc >../initramfs 2>/dev/null
)
