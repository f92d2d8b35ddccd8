# bin/package lays the files out, and gives this the macros ramet_*.
%global __os_install_post %{nil}
%global _build_id_links none
%global _binary_payload w6.gzdio
# The AOT cache holds the jars' times.
%global clamp_mtime_to_source_date_epoch 0
%global source_date_epoch_from_changelog 0

Name: ramet
Version: %{ramet_version}
Release: 1
Summary: OCI images in microVMs, with warm snapshots and quick clones
License: See /usr/lib/ramet/share/doc/licences
AutoReqProv: no
Requires: glibc >= %{ramet_glibc}, libstdc++, libz.so.1()(64bit), %{ramet_requires}
Suggests: %{ramet_suggests}

%description
Ramet runs OCI images in microVMs, snapshots them warm and hands out isolated
clones in milliseconds. It serves Docker's API and a web console.

%install
cp -al "%{ramet_root}/usr" "%{buildroot}"

%files
/usr/bin/ramet
/usr/lib/ramet
/usr/lib/systemd/*/ramet.service
/usr/share/doc/ramet
/usr/share/man/man1/ramet.1.gz
/usr/share/bash-completion/completions/ramet
/usr/share/zsh/vendor-completions/_ramet

%post
if [ -d /run/systemd/system ]; then
  systemctl daemon-reload
  systemctl try-restart ramet.service
fi

%preun
if [ "$1" = 0 ] && [ -d /run/systemd/system ]; then
  systemctl disable --now ramet.service
fi
