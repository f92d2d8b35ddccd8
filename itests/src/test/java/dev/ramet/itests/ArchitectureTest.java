package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Guests of the architecture that the host does not have. */
class ArchitectureTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final String OTHER = """
            if [ $(uname -m) = x86_64 ]; then own=amd64 other=arm64 machine=aarch64; else own=arm64 other=amd64 machine=x86_64; fi
            P="--platform linux/$other"
            """;

    @Test
    void aForeignGuestRunsSharesAndIsCloned() {
        assertEquals("shared\nback\n3\nemulated", HOST.text(OTHER + """
                mkdir -p folder; echo shared > folder/file
                quietly ramet run -d --name a $P -p 80 -v ./folder:/f builtin/busybox sh -c 'uname -m > /machine; exec httpd -f -h /'
                page() { busybox wget -qO- http://$(ramet port $1 80)/$2; }; eventually page a machine
                ramet exec a sh -c 'cat /f/file; echo back > /f/file'; cat folder/file
                quietly ramet snapshot create a --tag s
                fails "is for linux/$other, not linux/$own" ramet clone s --platform linux/$own
                for vm in $(ramet clone s -n 3); do [ $(page $vm machine) = $machine ]; page $vm etc/machine-id; done | sort -u | wc -l
                is a architecture $other; field a accelerator
                """));
    }

    @Test
    void aNameStandsForOneImageOfEachArchitecture() {
        assertEquals("2", HOST.text(OTHER + """
                mine=$(ramet pull builtin/busybox); theirs=$(ramet pull $P builtin/busybox); [ $mine != $theirs ]
                ramet tag $mine both; ramet tag $theirs both; ramet tag $theirs foreign
                ramet image ls | grep -c both
                made() { quietly ramet create --name made "$@" true; field made image_id; quietly ramet rm made; }
                [ $(made both) = $mine ]; [ $(made $P both) = $theirs ]; [ $(made builtin/busybox) = $mine ]
                fails "built for .*linux/$other.*or give $P to emulate it" ramet run foreign true
                fails "built for .*linux/$own" ramet run $P $mine true
                fails "not linux/riscv64" ramet run --platform linux/riscv64 both true
                fails "minimal has no guest for linux/$other\\|only on and for amd64" ramet run $P --profile minimal both true
                quietly ramet save -o saved.tar foreign; quietly ramet image rm $theirs; quietly ramet load -i saved.tar
                quietly ramet create $P --pull never foreign true; quietly ramet image rm both foreign
                """));
    }

    @Slow
    @Test
    void aRegistryComposeAndDockersClientGiveThePlatformThatIsAskedFor() {
        HOST.assumeDocker();
        assertEquals("pulled\ncomposed\ncommitted\ndocker", HOST.text(OTHER + """
                start_registry
                image=127.0.0.1:15000/both; entries=
                for one in $own $other; do
                    ramet tag $(ramet pull --platform linux/$one builtin/busybox) $image:$one; quietly ramet push $image:$one; quietly ramet image rm $image:$one
                    skopeo inspect --tls-verify=false --raw docker://$image:$one > manifest
                    entries+=$(printf ',{"mediaType": "application/vnd.oci.image.manifest.v1+json", "digest": "sha256:%s", "size": %d, "platform": {"os": "linux", "architecture": "%s"}}' \\
                        $(sha256sum < manifest | cut -c -64) $(wc -c < manifest) $one)
                done
                curl -fs -X PUT -H 'Content-Type: application/vnd.oci.image.index.v1+json' -d "{\\"schemaVersion\\": 2, \\"manifests\\": [${entries#,}]}" http://127.0.0.1:15000/v2/both/manifests/latest
                [ $(ramet run --rm $P $image uname -m) = $machine ]; [ $(ramet run --rm $image uname -m) = $(uname -m) ]; echo pulled
                mkdir -p project; echo "{services: {a: {image: '$image', platform: linux/$other, command: sleep 999}}}" > project/compose.yaml
                quietly ramet up -f project/compose.yaml; [ $(ramet exec project-a uname -m) = $machine ]; echo composed
                quietly ramet commit project-a made; [ $(ramet run --rm $P made uname -m) = $machine ]; echo committed
                quietly ramet down -t 0 project; quietly ramet image rm made $(ramet pull $P $image)
                export DOCKER_HOST=unix://$(docker_socket)
                [ $(docker run --rm $P $image uname -m) = $machine ]; [ $(docker run --rm $image uname -m) = $(uname -m) ]; echo docker
                """));
    }

    /** The manifest is made to say what a host of the other architecture would have written. */
    @Slow
    @Test
    void aSnapshotFromAHostOfAnotherArchitectureIsRefusedOrEmulated() {
        assertEquals("kept", HOST.text(OTHER + """
                quietly ramet run -d --name a $P builtin/busybox sleep 999; ramet exec a sh -c 'echo kept > /note'
                quietly ramet snapshot create a --tag full; quietly ramet snapshot create a --tag disk --disk-only; ramet daemon stop
                for manifest in "$RAMET_HOME"/snapshots/{full,disk}/manifest.json; do
                    /usr/bin/python3 -c 'import json, sys; m = json.load(open(sys.argv[1])); del m["check"]; m["accelerator"] = "kvm"; json.dump(m, open(sys.argv[1], "w"))' "$manifest"
                done
                fails "taken on linux/$other, but this host is linux/$own; only a --disk-only" ramet clone full $P
                fails "taken on linux/$other, but this host is linux/$own; $P emulates it" ramet clone disk
                ramet exec $(ramet clone disk $P) cat /note
                """));
    }
}
