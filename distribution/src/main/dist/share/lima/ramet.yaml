# Ramet on a Mac with an M3 or later, and macOS 15 or later. docs/hosts.md says how to use it.
minimumLimaVersion: 2.0.0
base: template:_images/debian-13

vmType: vz
nestedVirtualization: true
cpus: 4
memory: 12GiB

param:
  # Ramet's .deb for arm64, by its whole path below your home folder.
  package: ""
  # Of 2 MiB each. Every VM and clone takes its whole memory from these.
  hugePages: "4096"

# At the same path as on the Mac, so that a Compose file's bind mounts work.
mounts:
  - location: "~"
    writable: true

containerd:
  system: false
  user: false

provision:
  - mode: system
    script: |
      #!/bin/bash
      set -euo pipefail
      echo "vm.nr_hugepages = $PARAM_hugePages" >/etc/sysctl.d/50-ramet.conf
      sysctl --load /etc/sysctl.d/50-ramet.conf
      if ! command -v ramet; then
        apt-get update
        DEBIAN_FRONTEND=noninteractive apt-get install --yes --no-install-recommends "${PARAM_package:?set the parameter package}" passt acl
        /usr/lib/ramet/libexec/make-aot-cache
      fi

  # Under nested KVM each first touch of a page is very slow. So a clone is given all its memory ahead, in huge pages.
  - mode: data
    path: "{{.Home}}/.local/share/ramet/config.toml"
    owner: "{{.User}}"
    overwrite: false
    content: |
      [vm]
      hugepages = true
      memory_mode = "eager"
      memory_mib = 1024

  - mode: user
    script: |
      #!/bin/bash
      set -euo pipefail
      /usr/lib/ramet/libexec/ci-setup
      systemctl --user enable --now ramet.service

probes:
  - script: |
      #!/bin/bash
      timeout 600 bash -c 'until systemctl --user --quiet is-active ramet.service; do sleep 3; done'
    hint: See /var/log/cloud-init-output.log in the guest.

# Lima also forwards each port that a VM publishes on 127.0.0.1 to the same port of the Mac.
portForwards:
  - guestSocket: "{{.Home}}/.local/share/ramet/docker.sock"
    hostSocket: "{{.Dir}}/sock/docker.sock"

message: |
  For Docker's clients and Testcontainers:  export DOCKER_HOST=unix://{{.Dir}}/sock/docker.sock
  For Ramet's own commands:                 alias ramet='limactl shell {{.Name}} ramet'
