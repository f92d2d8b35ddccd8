package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Binaries;
import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Real VFIO, on the lab host's stand-ins for GPUs. It takes devices from the host, and so runs nowhere else. */
abstract class Gpus {
    /** A has a group of its own, B a second function, and C and D share a group. */
    private static final String FUNCTIONS = """
            A=0000:01:00.0 B=0000:02:00.0 B1=0000:02:00.1 C=0000:04:01.0 D=0000:04:02.0
            settings() { cat base.toml - > "$RAMET_HOME/config.toml" <<< "[device.vfio]
                scrub_memory_mib = 256
                slots = 2
                devices = ['${DEVICES:-$A', '$B', '$C', '$D}']
                driver = '${DRIVER:-$HOME/driver}'
                $*"; }
            gpu() { ramet gpu status --json | sed -n "/\\"address\\": \\"$1/,/}/s/^ *\\"$2\\": \\"\\?\\([^\\"]*\\).*/\\1/p"; }
            becomes() { local end=$((SECONDS + 600)); until [ "$(gpu $1 state)" = $2 ]; do ((SECONDS < end)) || return; sleep 2; done; }
            idle() { while ramet gpu status | quietly grep 'being scrubbed' || [ -n "$(ls "$RAMET_HOME/vms")" ]; do sleep 2; done; }
            vm() { ramet run -m 256m --network none "$@"; }
            refused() { local cause=$1 status=0; shift; "$@" > /dev/null 2> refusal || status=$?; [ $status = 125 ] && grep -q -- "$cause" refusal || { echo "$* gave $status" | cat - refusal >&2; return 1; }; }
            steps() { ramet exec --vm $1 sh -c 'xargs < /run/steps; : > /run/steps'; }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    abstract String hypervisor();

    @BeforeEach
    void copyTheDriver() throws IOException {
        assumeTrue(Checkout.isLab(), "it needs the lab host");
        Files.writeString(HOST.folder().resolve("base.toml"), hypervisor());
        HOST.text("[ -d driver ] || cp -RL '%s' driver".formatted(Checkout.ROOT.resolve("itests/gpu/stand-in")));
    }

    static String run(String script) {
        return HOST.text(FUNCTIONS + script);
    }

    @Test
    void aCloneGetsItsGpusScrubbedBeforeItThaws() {
        assertEquals("""
                load:0:0 attach:2:1 scrub:2:1
                eager leased leased
                2 library crw-rw-rw- /dev/standin0 /dev/standin1
                written
                no clone is left""", run("""
                settings; vm -d --name base -u 1000 --gpu none builtin/busybox sleep 9999 > /dev/null
                ramet snapshot create base --tag ready > /dev/null
                ramet exec --vm base touch /run/fail-attach; ramet snapshot create base --tag broken > /dev/null
                ramet clone ready --name c --gpu $D --gpu $C > /dev/null; steps c
                echo $(field c memory_mode) $(gpu $C state) $(gpu $D state)
                ramet exec c sh -c 'echo $STANDINS $(cat /opt/standin/library) $(stat -c %A /dev/standin1) /dev/standin*
                    echo written > /dev/standin1; head -n 1 /dev/standin1'
                refused 'slots for 2' ramet clone ready --gpu auto --gpu auto --gpu auto
                refused 'is eager, not file' ramet clone ready --gpu auto --memory-mode file
                refused 'cannot share one GPU' ramet clone ready -n 2 --gpu $A
                ramet rm -f -t 0 base c > /dev/null
                refused 'attach was told to fail' ramet clone broken --gpu $C
                [ -z "$(ramet ls -aq)" ]; echo no clone is left; becomes $C free; idle
                """));
    }

    @Test
    void parkedStateReturnsToItsSourceAndResumesOnAnotherGpu() {
        assertEquals("""
                load:0:0 attach:1:0 scrub:1:0
                park:1:0 attach:1:1 resume:1:0
                model
                park:1:0 attach:1:1 scrub:1:1 resume:1:0
                model
                failed park: park:1:0 resume:1:0
                failed snapshot: park:1:0 attach:1:1 resume:1:0
                model
                crash: park:1:0 attach:1:1 attach:1:1 resume:1:0
                model
                warm""", run("""
                settings; vm -d --name a --gpu $A builtin/busybox sleep 9999 > /dev/null; steps a
                memory() { ramet exec $1 head -n 1 /dev/standin0; }
                mark() { ramet exec --vm a "$@"; }
                ramet exec a sh -c 'echo model > /dev/standin0'
                refused 'give --gpu-warm' ramet snapshot create a
                ramet snapshot create a --gpu-warm --tag warm > /dev/null; steps a; memory a
                refused 'needs as many' ramet clone warm --gpu auto --gpu auto
                refused 'holds the state of GPUs' ramet pool set warm 1
                ramet clone warm --name c --gpu $B > /dev/null; steps c; memory c; ramet rm -f -t 0 c > /dev/null

                mark touch /run/fail-park; refused 'park was told to fail' ramet snapshot create a --gpu-warm
                echo failed park: $(steps a); mark mv /run/fail-park /run/hold-park
                refused 'cannot' ramet snapshot create a --gpu-warm & snapshot=$!
                eventually mark grep park /run/steps
                find "$RAMET_HOME/snapshots" -mindepth 1 -maxdepth 1 -name '.*' -exec rm -r {} +
                mark rm /run/hold-park; wait $snapshot; echo failed snapshot: $(steps a); memory a

                # Commands are frozen with the workload, so a step lets itself go.
                mark sh -c 'touch /run/hold-attach; (until grep -q attach /run/steps; do sleep 1; done; echo held > /dev/console; sleep 20; rm /run/hold-attach) < /dev/null > /dev/null 2>&1 & echo $! > /sys/fs/cgroup/cgroup.procs'
                daemon=$(daemon_pid); ramet snapshot create a --gpu-warm --tag lost > /dev/null 2>&1 & snapshot=$!
                eventually eval 'ramet logs --console a | grep held'; kill -9 $daemon; wait $snapshot || true
                eventually mark grep resume /run/steps; echo crash: $(steps a); memory a
                ramet snapshot ls | grep -o '^warm\\|^lost'
                ramet rm -f -t 0 a > /dev/null; becomes $A free; becomes $B free; idle
                """));
    }

    static final class CloudHypervisor extends Gpus {
        @Override
        String hypervisor() {
            return Binaries.CLOUD_HYPERVISOR.settings();
        }
    }

    /** With what does not depend on the hypervisor. */
    static final class Qemu extends Gpus {
        @Override
        String hypervisor() {
            return "";
        }

        @Test
        void theNextTenantFindsNothing() {
            assertEquals("""
                    with an idle scrub: secret
                    dirty on disk, leased to first
                    with a real one: 0
                    quarantined
                    quarantined
                    free
                    after a crash: dirty
                    0""", run("""
                    # Only the image scrubs here.
                    cp -R driver plain; touch plain/no-scrub; DRIVER=$HOME/plain
                    wipe="scrub_command = ['sh', '-c', 'head -c 1048576 /dev/zero > /dev/standin0']"
                    tenant() { vm --rm --gpu $A builtin/busybox sh -c "$1"; }
                    residue() { tenant 'tr -d "\\\\0" < /dev/standin0 | wc -c; echo secret > /dev/standin0'; }
                    settings "scrub_command = ['true']"; tenant 'echo secret > /dev/standin0'
                    echo with an idle scrub: $(tenant 'head -n 1 /dev/standin0'); becomes $A free

                    settings "$wipe"; vm -d --name first --gpu $A builtin/busybox sh -c 'yes secret > /dev/standin0; sleep 9999' > /dev/null
                    echo $(grep -o 'dirty\\|clean' /var/lib/ramet-gpu/$A.json) on disk, $(gpu $A state) to $(gpu $A holder | cut -d' ' -f1)
                    ramet daemon stop
                    (export RAMET_HOME=$HOME/other; mkdir -m 700 other; settings; trap 'ramet daemon stop' EXIT
                      refused 'is leased to first in' ramet gpu scrub $A; refused 'is leased to first in' tenant true)
                    ramet rm -f -t 0 first > /dev/null; echo with a real one: $(residue); becomes $A free

                    settings "scrub_command = ['sh', '-c', 'echo bad cell; exit 3']"; refused 'bad cell' ramet gpu scrub $A
                    gpu $A state; settings "$wipe"; refused 'is quarantined until' tenant true
                    settings "scrub_command = ['sleep', '999']
                        scrub_timeout = 1"; refused 'did not end within' ramet gpu scrub $A; gpu $A state
                    settings "$wipe"; ramet gpu scrub $A > /dev/null; gpu $A state

                    settings "scrub_command = ['sleep', '999']"; tenant 'echo secret > /dev/standin0'
                    eventually eval 'test -S "$RAMET_HOME"/vms/*/keeper.sock'; kill -9 $(daemon_pid)
                    eventually eval 'gpu $A reason | grep "did not finish"'; echo after a crash: $(gpu $A state)
                    settings "$wipe"; residue; becomes $A free; idle
                    """));
        }

        @Test
        void theHostKeepsWhatItUsesAndWhatIsNotListed() {
            assertEquals("""
                    virtio-pci uio_pci_generic uio_pci_generic
                    vfio-pci vfio-pci free
                    quarantined""", run("""
                    driver() { for each; do basename $(readlink /sys/bus/pci/devices/$each/driver); done | xargs; }
                    give() { cd /sys/bus/pci/devices/$1; echo uio_pci_generic > driver_override
                        [ ! -e driver ] || echo $1 > driver/unbind; echo $1 > subsystem/drivers_probe; cd; }
                    modprobe uio_pci_generic; give $B; give $B1
                    disk=$(basename $(readlink -f /sys/block/vda/device/..))
                    DEVICES="$B', '$disk" settings
                    refused 'it holds the disk vda' ramet gpu scrub $disk
                    refused "may not take $A" vm --gpu $A builtin/busybox true
                    refused 'no PCI device' vm --gpu 77:00.0 builtin/busybox true
                    refused "$B1, of the same IOMMU group, has the host's driver" ramet gpu scrub $B
                    DEVICES="$B', '$B1" settings
                    refused "a part of the card $B" ramet gpu scrub $B1
                    exec 7< /dev/uio0; refused 'has it open' ramet gpu scrub $B; exec 7<&-
                    driver $disk $B $B1
                    ramet gpu scrub $B > /dev/null; echo $(driver $B $B1) $(gpu $B state)
                    exec 7<> /dev/vfio/$(gpu $B iommu_group | tr -d ,); refused 'other than Ramet' ramet gpu scrub $B; exec 7<&-
                    echo '{' > /var/lib/ramet-gpu/$B.json; gpu $B state; rm /var/lib/ramet-gpu/$B.json; idle
                    """));
        }
    }
}
