package dev.ramet.support.syntax;

import static dev.ramet.fuzz.Target.latin;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.ramet.api.hypervisor.CpuModel;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.Ulimit;
import dev.ramet.fuzz.Target;
import dev.ramet.support.DetachKeys;
import dev.ramet.support.RawText;
import dev.ramet.support.TextFiles;
import dev.ramet.support.Words;
import java.nio.ByteBuffer;
import java.util.List;

public final class SyntaxTargets {
    private SyntaxTargets() {}

    public static List<Target> all() {
        return List.of(
                Target.ofText(
                        "addresses",
                        Target.anyOf(List.of(
                                text -> PortSyntax.parse(text, List::getFirst), Destination::parse, Subnet::parse)),
                        "127.0.0.1:80-81:80-81/udp",
                        "[::1]::80",
                        "*.a-b.io:443",
                        "[2001:db8::/32]:53",
                        "192.0.2.0/24"),
                Target.ofText(
                        "mounts",
                        Target.anyOf(List.of(
                                text -> MountSyntax.shareOrVolume(text, MountSpec.Share::of, MountSpec.Volume::named),
                                text -> MountSyntax.keyed(text, MountSpec.Share::of),
                                MountSyntax::tmpfs)),
                        "/a/b:/c:ro,live",
                        "v:/c:nocopy",
                        "/t:size=1m,exec",
                        "type=volume,src=v,dst=/c,volume-subpath=a/b,readonly"),
                Target.ofText(
                        "option-values",
                        Target.anyOf(List.of(
                                Quantities::duration,
                                Quantities::mebibytes,
                                Quantities::milliCpus,
                                Quantities::processors,
                                Signals::parse,
                                RestartPolicy::parse,
                                Ulimit::parse,
                                SecretUse::parse,
                                Platforms::parse,
                                CpuModel::parse,
                                DetachKeys::new)),
                        "1m30.5s",
                        "1.5GiB",
                        "0-3,8",
                        "SIGRTMIN+3",
                        "on-failure:3",
                        "nofile=1:2",
                        "a-b=C",
                        "linux/arm64/v8",
                        "ctrl-p,q"),
                Target.ofText("words", Words::split, "a 'b c' \"d\\\"e\" f\\ g"),
                Target.ofBytes(
                        "text-files",
                        SyntaxTargets::decode,
                        latin("\357\273\277a\r\n\303\251"),
                        latin("\377\376a\0\n\0")));
    }

    private static void decode(byte[] input) {
        assertArrayEquals(input, RawText.encode(RawText.decode(ByteBuffer.wrap(input))));
        TextFiles.decode("input", input, Target.MAX_INPUT_BYTES);
    }
}
