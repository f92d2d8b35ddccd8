package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Guests that users shape: by a profile in the settings, or by {@code --nested}. */
class GuestSettingsTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void aTableIsAProfileUntilItIsRemoved() {
        HOST.text("""
                settings() { printf '%s\\n' "$@" > "$RAMET_HOME/config.toml"; }
                settings '[profile.Mine]' 'kernel = "absent"'; fails 'correct kernel under \\[profile.mine\\]' ramet run --profile mine builtin/busybox true
                settings '[profile.mine]' 'kernel = "a"' 'fragment = "b"'; fails 'keep either' ramet run --profile mine builtin/busybox true
                settings '[profile.minimal]' 'kernel = "a"'; ramet ls 2>&1 | grep -c 'has the name of \\[guest.minimal\\]'
                settings '[profile."../up"]' 'kernel = "a"'; ramet ls 2>&1 | grep -c 'needs a name'
                settings ''; fails 'no running bundle provides the profile' ramet run --profile mine builtin/busybox true
                """);
    }

    @Slow
    @Test
    void aProfileBootsItsKernelWithItsArguments() {
        assertEquals("colour=green", HOST.text("""
                guest=$(dirname $(type -P ramet))/../libexec/guest/$(dpkg --print-architecture); dpkg-deb -x $guest/linux.deb linux
                printf '[profile.mine]\\nkernel = "%s"\\nmodules = "%s"\\nboot_arguments = ["colour=green"]' $PWD/linux/boot/vmlinuz-* $PWD/linux/lib/modules/* > "$RAMET_HOME/config.toml"
                ramet run --rm --profile mine builtin/busybox grep -o 'colour=.*' /proc/cmdline
                """));
    }

    @Slow
    @Test
    void aNestedGuestRunsAVmOfItsOwnAndSoDoesItsClone() {
        assertEquals("42\n42\nnone", HOST.text("""
                mkdir -p given; musl-gcc -static -Wall -Werror -idirafter /usr/include -idirafter /usr/include/x86_64-linux-gnu \\
                    -o given/tiny-vm '%s/itests/src/test/c/tiny-vm.c'
                quietly ramet run -d --name a --nested -u nobody -v ./given:/given builtin/busybox sleep 999
                ramet exec a /given/tiny-vm; ramet exec $(ramet fork a) /given/tiny-vm
                ramet run --rm builtin/busybox sh -c '[ -e /dev/kvm ] || echo none'
                """.formatted(Checkout.ROOT)));
    }

    @Slow
    @Test
    void aNestedArm64GuestHasKvm() {
        HOST.text(
                "ramet run --rm --nested --platform linux/arm64 -u nobody builtin/busybox sh -c 'test -c /dev/kvm && exec 3<> /dev/kvm'");
    }
}
