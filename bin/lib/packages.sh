# shellcheck shell=bash disable=SC2034
# Everything that Ramet needs from the host, apart from the JDK.
#
# An entry is "PACKAGE PROOF [PROOF_ELSEWHERE]": a Debian package, and the program or file that shows it is there.
# The third word, where there is one, replaces the second on other distributions.

# Where Fedora's name is not Debian's.
declare -A FEDORA_NAMES=(
  [gcc-x86-64-linux-gnu]=gcc-x86_64-linux-gnu
  [golang-go]=golang
  [iproute2]=iproute
  [conntrack]=conntrack-tools
  [cryptsetup-bin]=cryptsetup
  [libc6-dev]=glibc-devel
  [libelf-dev]=elfutils-libelf-devel
  [openssh-client]=openssh
  [qemu-system-arm]=qemu-system-aarch64
  [rpm]=rpm-build
  [uidmap]=shadow-utils
  [xz-utils]=xz
)

# The compiler for the guests of the other architecture, and the emulator that runs them.
QEMU_AMD64="qemu-system-x86 qemu-system-x86_64"
QEMU_ARM64="qemu-system-arm qemu-system-aarch64"
if [[ $HOSTTYPE == aarch64 ]]; then
  CROSS_COMPILER="gcc-x86-64-linux-gnu x86_64-linux-gnu-gcc" OWN_QEMU=$QEMU_ARM64 OTHER_QEMU=$QEMU_AMD64
else
  CROSS_COMPILER="gcc-aarch64-linux-gnu aarch64-linux-gnu-gcc" OWN_QEMU=$QEMU_AMD64 OTHER_QEMU=$QEMU_ARM64
fi

BUILD_PACKAGES=(
  "maven mvn"
  "make make"
  "gcc gcc"
  "$CROSS_COMPILER"
  "xz-utils xz"
)

# QEMU comes first.
RUN_PACKAGES=(
  "$OWN_QEMU"
  "passt pasta"
  "nftables nft"
  "iproute2 ip"
  "conntrack conntrack"
  "e2fsprogs mke2fs"
  "squashfs-tools mksquashfs"
  "skopeo skopeo"
  "buildah buildah"
  "runc runc"
  "squashfs-tools-ng sqfs2tar"
  # An ordinary user's builds need these two.
  "uidmap newuidmap"
  "slirp4netns slirp4netns"
  # Encrypted and signed exports.
  "age age"
  "openssh-client ssh-keygen"
  "curl curl"
  "ca-certificates /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs"
)

# Building the minimal guest's kernel, beyond BUILD_PACKAGES.
KERNEL_PACKAGES=(
  "libc6-dev /usr/include/stdio.h"
"flex flex"
  "bison bison"
  "bc bc"
  "perl perl"
  "libelf-dev /usr/include/gelf.h"
)

GO_PACKAGES=(
  "golang-go go"
)
# These build the linearizability checker but not gVisor, so they stay off the path.
GO_OF_DEBIAN_12="golang-1.19-go /usr/lib/go-1.19/bin/go"
GO_OF_UBUNTU_22="golang-1.18-go /usr/lib/go-1.18/bin/go"

# Making the podman guest's system.
SYSTEM_PACKAGES=(
  "mmdebstrap mmdebstrap"
  "uidmap newuidmap"
)

# "setup --store", and its --store-key-file.
STORE_PACKAGES=(
  "btrfs-progs mkfs.btrfs"
)
ENCRYPTED_STORE_PACKAGES=(
  "cryptsetup-bin cryptsetup"
)

PACKAGING_PACKAGES=(
  "dpkg dpkg-deb"
  "rpm rpmbuild"
)

# Versions of clang-format disagree; Debian 12 and 13 both have this one.
CLANG_FORMAT=clang-format-19

# Guided fuzzing of the parsers in C.
CLANG=clang-19
FUZZ_PACKAGES=(
  "$CLANG $CLANG"
  "libclang-rt-19-dev /usr/lib/llvm-19/lib/clang/19/include/sanitizer"
)

# The lab host, beyond RUN_PACKAGES.
LAB_PACKAGES=(
  "kmod depmod"
  "xz-utils xz"
  "busybox-static /var/lib/dpkg/info/busybox-static.md5sums busybox"
)

DOCKER_PACKAGES=(
  "docker-cli docker"
  "docker-compose docker-compose"
)

# What only the slow tests need.
FULL_TEST_PACKAGES=(
  "${KERNEL_PACKAGES[@]}"
  "${ENCRYPTED_STORE_PACKAGES[@]}"
  "nfs-kernel-server exportfs"
  "rpcbind rpcinfo"
  "python3 python3"
  "python3-pip /usr/bin/pip3"
  "npm npm"
  "chromium chromium"
  "chromium-driver chromedriver"
  "systemd systemctl"
  "dbus dbus-daemon"
  "libpam-systemd /usr/share/pam-configs/systemd"
  "erofs-utils mkfs.erofs"
  "sudo sudo"
  "acl setfacl"
  "udev udevadm"
"dnf dnf"
  "createrepo-c createrepo_c"
  # The nodes of the test cluster.
  "containerd containerd"
  "containernetworking-plugins /usr/lib/cni/ptp"
  "openssl openssl"
)

TEST_PACKAGES=(
  "${LAB_PACKAGES[@]}"
  "$OTHER_QEMU"
  "libc6-dev /usr/include/stdio.h"
  "musl-tools musl-gcc"
"shellcheck shellcheck"
  "python3-flake8 /usr/lib/python3/dist-packages/flake8"
  "python3-mypy /usr/lib/python3/dist-packages/mypy"
  "python3-venv /usr/share/doc/python3-venv python3"
  "python3-yaml /usr/lib/python3/dist-packages/yaml"
"python3-pytest /usr/lib/python3/dist-packages/pytest"
  "$CLANG_FORMAT $CLANG_FORMAT"
  "podman podman"
  "conmon conmon"
  "procps ps"
  "bzip2 bzip2"
  "umoci umoci"
  "${SYSTEM_PACKAGES[@]}"
  "docker-registry docker-registry"
  "apache2-utils htpasswd"
  "postgresql-client psql"
  "tmux tmux"
  "dnsmasq-base dnsmasq"
  "socat socat"
  "attr getfattr"
  "libcap2-bin getcap"
  "zstd zstd"
  "qemu-utils qemu-img"
  "${STORE_PACKAGES[@]}"
  "xfsprogs mkfs.xfs"
  "prometheus promtool"
  "python3-docker /usr/lib/python3/dist-packages/docker"
)
