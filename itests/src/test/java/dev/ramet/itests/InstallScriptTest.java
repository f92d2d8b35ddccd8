package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Bash;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What {@code bin/ramet} and {@code doctor --fix} ask of each distribution's package manager, which is a stand-in here. */
class InstallScriptTest {
    @TempDir
    Path folder;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            ID=ubuntu;ID_LIKE=debian;VERSION_CODENAME=noble | apt-get install iproute2 passt
            ID=ubuntu;ID_LIKE=debian;VERSION_CODENAME=jammy | apt-get install iproute2
            ID=linuxmint;ID_LIKE="ubuntu debian";UBUNTU_CODENAME=jammy | apt-get install iproute2
            ID=fedora;VERSION_CODENAME="" | dnf install iproute passt
            ID="rocky";ID_LIKE="rhel centos fedora" | dnf install iproute passt
            ID=arch | ramet: this host lacks: no-ip no-pasta
            """)
    void eachDistributionGetsItsOwnNames(String osRelease, String expected) {
        assertEquals(expected, run("""
                printf '%s\\n' > os-release
                for manager in apt-get dnf; do echo 'echo "${0##*/} $*" >> asked' > $manager; chmod +x $manager; done
                unshare --user --map-root-user --mount bash -c 'mount --bind os-release /etc/os-release; PATH=$PWD:$PATH CI=true
                    source "$CHECKOUT/bin/lib/install.sh"; install_missing "iproute2 no-ip" "passt no-pasta" "coreutils ls"' 2> said || head -n 1 said > asked
                tail -n 1 asked | sed -E 's/ (-[^ ]+|DPkg[^ ]+)//g'
                """.formatted(osRelease.replace(";", "\n"))));
    }

    @Test
    void aPinnedFileIsKeptOnlyWithItsDigest() {
        assertEquals("it does not have the SHA-256\n0\nright", run("""
                mkdir -p mirror/pool; echo right > mirror/pool/a.deb
                echo "a all $(sha256sum < mirror/pool/a.deb | cut -c -64) pool/a.deb" > pins
                export RAMET_DEBIAN_PACKAGES=pins RAMET_CACHE=$PWD/cache RAMET_DEBIAN_MIRROR=file://$PWD/mirror
                fetch() { "$CHECKOUT/distribution/target/ramet/libexec/debian-package" a amd64; }
                echo wrong > mirror/pool/a.deb; not fetch 2> said; grep -o 'it does not have the SHA-256' said; ls -A cache/debian | wc -l
                echo right > mirror/pool/a.deb; fetch > /dev/null; rm -r mirror; cat "$(fetch)"
                """));
    }

    /** The script asks only where AppArmor restricts user namespaces, so the function is taken out of it. */
    @Test
    void doctorLeavesItsCallersFolderAloneWhenItCannotMakeATemporaryOne() {
        assertEquals("precious", run("""
                mkdir project; cd project; touch precious; installation=$CHECKOUT/distribution/target/ramet
                eval "$(sed -n '/^has_user_namespaces/,/^)/p' "$installation/libexec/fix-host")"
                TMPDIR=/absent not has_user_namespaces; ls -A ../project
                """));
    }

    private String run(String script) {
        ProcessBuilder command = new ProcessBuilder(Bash.command(script)).directory(folder.toFile());
        command.environment().put("CHECKOUT", Checkout.ROOT.toString());
        return Result.of(command).text();
    }
}
