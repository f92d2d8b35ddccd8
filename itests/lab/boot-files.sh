# shellcheck shell=bash
# Makes the lab host's kernel and initramfs from Debian's packages.

WORK=$PWD/itests/target/work
BOOT_FILES=$WORK/lab-host

unpack_kernel() {
  local package draft=$BOOT_FILES.new release
  # The cloud kernel, which guests boot, cannot mount the host's files.
  package=$(apt-cache depends linux-image-amd64 | sed -n 's/^ *Depends: \(linux-image-.*\)/\1/p')
  [[ -n $package ]] || die "the lab host needs Debian's linux-image-amd64" "sudo apt-get update"
  say "fetching $package for the lab host"
  rm -rf "$draft"
  mkdir -p "$draft"
  cd "$draft" || return
  apt-get -qq -o APT::Sandbox::User="$(id -un)" download "$package"
  dpkg-deb --fsys-tarfile ./*.deb | tar --extract --exclude='*/sound' --exclude='*/drivers/'{gpu,media,net/*/,scsi,usb}
  [[ -d lib ]] || mv usr/lib lib
  mv boot/vmlinuz-* vmlinuz
  release=$(basename lib/modules/*)
  PATH=$PATH:/usr/sbin:/sbin depmod --basedir . "$release"
  rm -rf ./*.deb boot usr
  mv "$draft" "$BOOT_FILES"
}

# prepare_boot_files FOLDER: leaves the initramfs there.
prepare_boot_files() (
  local tree=$1/initramfs.tree module number=10
  mkdir -p "$WORK" "$tree"/{bin,modules,dev,proc}
  cp itests/lab/init itests/lab/start-job "$tree"
  cp /bin/busybox "$tree/bin"
  lock_folder "$WORK"
  [[ -d $BOOT_FILES ]] || unpack_kernel
  printf '%s\n' "$BOOT_FILES" >"$tree/boot-files"

  while read -r module; do
    if [[ $module == *.xz ]]; then xz -dc "$module"; else cat "$module"; fi >"$tree/modules/$((number++)).ko"
  done < <(PATH=$PATH:/usr/sbin:/sbin modprobe --dirname "$BOOT_FILES" --set-version "$(basename "$BOOT_FILES"/lib/modules/*)" \
    --show-depends --all virtio_pci virtio_blk virtio_console 9pnet_virtio 9p overlay ext4 |
    sed -n 's/^insmod \(.*[^ ]\) *$/\1/p' | awk '!seen[$0]++')
  cd "$tree" || return
  find . | busybox cpio -o -H newc >../initramfs 2>/dev/null
)
