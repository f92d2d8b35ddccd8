package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Bash;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Page;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.Walkthrough;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What users install, each in a fresh Debian that has no JDK, Maven or compiler. */
@Slow
class PackageTest {
    private static final String FUNCTIONS = """
            # inside ROOT SCRIPT: its processes end with it.
            inside() {
                unshare --mount --pid --fork bash -ec 'mount --rbind $0 $0; cd $0; mount -t proc proc proc; mount --rbind /dev dev; mount --rbind /sys sys
                    mkdir -p old; pivot_root . old; umount -l old; cd /root
                    exec env -i HOME=/root LC_ALL=C.UTF-8 DEBIAN_FRONTEND=noninteractive PATH=/usr/local/bin:/usr/sbin:/usr/bin bash -eo pipefail -c "$1" < /dev/null' "$PWD/$1" "
                    bare() { for tool in java javac mvn gcc cc; do ! type -P \\$tool || exit 1; done; }
                    $2"
            }
            """;

    @TempDir
    static Path folder;

    @BeforeAll
    static void makeThePackagesAndASystem() {
        assumeTrue(Checkout.isRoot(), "it needs root, for a system of its own");
        run("""
                "$CHECKOUT/bin/package" --no-build
                mmdebstrap --quiet --variant=apt --include=ca-certificates,mount "$(. /etc/os-release && echo $VERSION_CODENAME)" fresh
                cp -R /usr/local/share/ca-certificates fresh/usr/local/share; inside fresh update-ca-certificates
                cp /etc/hosts /etc/resolv.conf fresh/etc
                """);
    }

    /** JUnit would warn of each link in a system. */
    @AfterAll
    static void removeTheSystems() {
        run("rm -rf --one-file-system ./*");
    }

    private static String run(String script) {
        ProcessBuilder command = new ProcessBuilder(Bash.command(FUNCTIONS + script)).directory(folder.toFile());
        command.environment().put("CHECKOUT", Checkout.ROOT.toString());
        return Result.of(command, Duration.ofMinutes(20)).text();
    }

    @Test
    void theDebAndTheArchiveRunTheDemo() throws IOException {
        Files.write(
                folder.resolve("install-deb"),
                Page.read(Path.of("docs/getting-started.md")).blocks().stream()
                        .flatMap(block -> block.text().lines())
                        .filter(line -> line.contains("apt-get install"))
                        .toList());
        assertEquals("deb\narchive", run("""
                cp -a fresh packaged; cp "$CHECKOUT"/distribution/target/ramet{_*.deb,-*.tar.gz} install-deb packaged/tmp
                echo 'APT::Get::Assume-Yes "true"; APT::Install-Recommends "false";' > packaged/etc/apt/apt.conf.d/unattended
                inside packaged '
                    demo() { ramet demo >&2; ramet shell lb > bundles; [ -z "$(grep Installed bundles)" ]
                        ramet serve > url & until grep -q token url; do sleep 1; kill -0 $!; done; curl -fs $(< url) > /dev/null; kill $!; rm url
                        curl -fs --unix-socket ~/.local/share/ramet/docker.sock http://localhost/info > /dev/null
                        grep -q ramet.aot /proc/$(ramet daemon status | grep -o "process [0-9]*" | cut -c 9-)/maps; ramet daemon stop; }
                    sudo() { "$@"; }; (cd /tmp; apt-get update; source ./install-deb) >&2; bare; demo
                    zgrep -q "^.SS snapshot create" /usr/share/man/man1/ramet.1.gz; [ -x /usr/share/doc/ramet/examples/shop/sell-out ]
                    (source /usr/share/bash-completion/completions/ramet; complete -p ramet > /dev/null); echo deb
                    dpkg --purge ramet >&2; [ ! -e /usr/lib/ramet ]; rm -r ~/.local ~/.cache
                    mkdir elsewhere; tar xf /tmp/*.tar.gz -C elsewhere --strip-components 1; PATH=$PWD/elsewhere/bin:$PATH; hash -r; demo; echo archive'
                """));
    }

    /** Ubuntu 22.04 has glibc 2.35. */
    @Test
    void nothingInThemNeedsANewerCLibraryThanTheOldestHostHas() {
        assertEquals("fit", run("""
                mkdir unpacked; tar xf "$CHECKOUT"/distribution/target/ramet-*.tar.gz -C unpacked
                find unpacked -type f \\( -perm -100 -o -name '*.so' \\) -exec readelf --version-info {} + 2> /dev/null > versions || true
                { grep -o 'GLIBC_2[.0-9]*' versions | sort -V | tail -n 1; echo GLIBC_2.35; } | sort -V -C; echo fit
                """));
    }

    /** Debian's dnf installs it, with an empty package in place of all that it needs. Debian's own programs stand in for those. */
    @Test
    void dnfInstallsTheRpmAndItRunsWithNoNetwork() {
        assertEquals("x86_64\nremoved", run("""
                mkdir -p rpm/repository; cp "$CHECKOUT"/distribution/target/ramet-*.rpm rpm/repository; cd rpm
                { printf '%s\\n' 'Name: rest' 'Version: 1' 'Release: 1' 'Summary: -' 'License: -'
                  rpm -qp --requires repository/ramet-*.rpm | grep -v ^rpmlib | sed 's/>=/=/; s/^/Provides: /'; printf '%s\\n' %description %files; } > rest.spec
                rpmbuild -bb --quiet --define "_topdir $PWD" rest.spec >&2; cp RPMS/*/*.rpm repository; createrepo_c --quiet repository
                cp -a ../fresh root; cd ..
                needed=$(dpkg-deb --field "$CHECKOUT"/distribution/target/*.deb Depends | sed 's/ ([^)]*)//g; s/,//g')
                inside rpm/root "apt-get update; apt-get install -y --no-install-recommends $needed passt" >&2
                dnf=(dnf --quiet --assumeyes --nogpgcheck --releasever 1 --installroot $PWD/rpm/root --repofrompath local,$PWD/rpm/repository --setopt reposdir=/none)
                "${dnf[@]}" install ramet >&2
                unshare --net bash -ec "$(declare -f inside); inside rpm/root 'ip link set lo up; bare; ramet run --rm builtin/busybox uname -m
                    grep -q ramet.aot /proc/\\$(xargs < ~/.local/share/ramet/daemon.lock)/maps; ramet daemon stop'"
                "${dnf[@]}" remove ramet >&2; [ ! -e rpm/root/usr/lib/ramet ]; echo removed
                """));
    }

    @Test
    void theImageRunsClonesInAContainerWithNoPrivilege() throws IOException {
        run("mkdir context");
        boolean withGvisor = Checkout.program("go").isPresent();
        if (withGvisor) {
            run("cp '%s' context".formatted(Checkout.sentry()));
        }
        assertEquals("user\n2\n" + (withGvisor ? "gvisor" : "qemu"), run("""
                podman=(podman --root $PWD/store --runroot $PWD/run --storage-driver overlay --runtime runc --cgroup-manager cgroupfs)
                limits=(--ulimit nofile=4096:4096 --ulimit nproc=4096:4096)
                tar -C fresh -c . | "${podman[@]}" import -q - base >&2
                cp "$CHECKOUT"/distribution/target/ramet_*.deb context
                "${podman[@]}" build -q --network host "${limits[@]}" --build-arg BASE=localhost/base -t ramet -f "$CHECKOUT/distribution/Containerfile" context >&2
                "${podman[@]}" run --rm "${limits[@]}" --network none --cap-drop all --security-opt no-new-privileges ramet bash -ec '
                    ramet run -d --name a -p 80 builtin/busybox httpd -f -h / >&2; ramet inspect a | sed -n "s/^  .network.: .\\([a-z]*\\).*/\\1/p"
                    for vm in $(ramet fork a -n 2); do curl -fs --retry 9 --retry-all-errors $(ramet port $vm 80)/etc/machine-id; done | sort -u | wc -l
                    ramet run -d --name b --network none builtin/busybox sleep 99 >&2; ramet inspect b | sed -n "s/^  .hypervisor.: .\\([a-z]*\\).*/\\1/p"'
                "${podman[@]}" system reset --force >&2
                """));
    }

    @Test
    void anAuthorBuildsAgainstTheArchivesRepository() {
        assertEquals("api client conformance plugin-archetype ramet", run("""
                mkdir -p author/local; cd author; tar xf "$CHECKOUT"/distribution/target/ramet-*.tar.gz --strip-components 1
                find '%s' -mindepth 1 -maxdepth 1 ! -name dev ! -name '.*' -exec ln -s {} local \\;
                for artifact in conformance client plugin-archetype; do
                    mvn -B -q -Dmaven.repo.local=local org.apache.maven.plugins:maven-dependency-plugin:3.11.0:get \\
                        -DremoteRepositories=file://$PWD/sdk/repository -Dartifact=dev.ramet:$artifact:$(ls sdk/repository/dev/ramet/api) >&2
                done
                echo $(ls local/dev/ramet)
                """.formatted(
                        System.getProperty("localRepository", System.getProperty("user.home") + "/.m2/repository"))));
    }

    /** Java trusts its own list of authorities, so a host behind a mirror passes its list on. The tests do not run themselves. */
    @Test
    void aFreshCloneRunsTheDemoAsTheManualSays() throws IOException {
        Walkthrough readme = Walkthrough.of("README.md").only("Ramet").replacing("bin/test ", "bin/test --help ");
        Walkthrough gettingStarted =
                Walkthrough.of("docs/getting-started.md").only("From a clone").then("ramet version");
        Files.writeString(folder.resolve("steps"), readme.script() + gettingStarted.script());
        assertEquals("clone", run("""
                cp -a fresh cloned; git clone -q "$CHECKOUT" cloned/root/ramet; cp steps cloned/root
                if type -P micromamba > /dev/null; then cp $(type -P micromamba) cloned/usr/local/bin; fi
                cp '%s/lib/security/cacerts' cloned/root; [ ! -e ~/.m2/settings.xml ] || install -D ~/.m2/settings.xml cloned/root/.m2/settings.xml
                inside cloned 'bare; export SSL_CERT_FILE=/etc/ssl/certs/ca-certificates.crt MAVEN_OPTS=-Djavax.net.ssl.trustStore=/root/cacerts
                  cd ramet; bash -e ../steps >&2; echo clone'
                """.formatted(System.getProperty("java.home"))));
    }
}
