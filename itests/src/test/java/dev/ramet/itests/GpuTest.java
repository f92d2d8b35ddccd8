package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.Result;
import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What needs no IOMMU. The rest is in {@code suites.Gpus} and {@code suites.RealGpu}. */
class GpuTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    private static final Path NVIDIA = Checkout.ROOT.resolve("config/gpu/nvidia");

    @Test
    void withNoGpuItSaysHowToGetOne() {
        assumeTrue(!Files.exists(Path.of("/sys/kernel/iommu_groups/0")), "this host has an IOMMU");
        Result status = HOST.run("ramet gpu status --json");
        assertEquals("[]", status.text());
        assertTrue(status.stderr().contains("intel_iommu=on"), status::toString);
        HOST.run("ramet run --gpu auto builtin/busybox true").assertRefused("no IOMMU");
        HOST.run("ramet gpu scrub 01:00.0").assertRefused("no IOMMU");
    }

    @Test
    void refusesWhatCannotHaveOne() {
        HOST.run("ramet prepare --tag plain builtin/busybox sleep 99; ramet clone plain --gpu auto")
                .assertRefused("--gpu none");
        HOST.run("ramet run --gpu ../x builtin/busybox true").assertRefused("not a PCI address");
        HOST.run("ramet run --gpu 0A:00.0 --gpu 0000:0a:00.0 builtin/busybox true")
                .assertRefused("asked for twice");
        HOST.run("ramet run --gpu none --balloon 0 builtin/busybox true").assertRefused("pins all");
        HOST.run("""
                printf '#!/bin/sh\\necho Firecracker v1.16.1\\n' > firecracker; chmod +x firecracker
                printf '[hypervisor.firecracker]\\nbinary = "%s"\\n' "$PWD/firecracker" > "$RAMET_HOME/config.toml"
                ramet run --gpu none --hypervisor firecracker builtin/busybox true
                """).assertRefused("firecracker has no GPU passthrough");
    }

    /** NVIDIA's own hooks, in a clone of a real guest, with stand-ins for its programs. */
    @Slow
    @Test
    void cudaStateIsParkedAndResumedInOrderWhateverFails() {
        assertEquals("""
                0 /dev/nvidia1 /usr/lib64/libcuda.so.1
                nvidia-smi does not list 3 GPUs
                lock a --timeout 30000,lock b --timeout 30000,checkpoint a,checkpoint b
                restore a,restore b,unlock a,unlock b
                lock a,lock b,checkpoint a,checkpoint b,restore a --device-map GPU-1=GPU-3 GPU-2=GPU-1,restore b --device-map GPU-1=GPU-3 GPU-2=GPU-1,unlock a,unlock b
                cannot lock process N: lock a,lock b,unlock a
                cannot checkpoint process N: lock a,lock b,checkpoint a,checkpoint b,restore a,unlock a,unlock b
                a GPU is still open in process N: lock a,lock b,checkpoint a,checkpoint b,restore a,restore b,unlock a,unlock b
                cuda-checkpoint could not resume every process: restore:N: lock a,lock b,checkpoint a,checkpoint b,restore a,restore b,unlock b
                restore a,unlock a
                sh holds a GPU, but is not a running CUDA process:""", HOST.text("""
                mkdir -p profile/bin; cp -R '%s/hooks' profile; cp '%s'/* profile/bin; echo libcuda.so.1 > profile/container-libraries
                printf '[device.vfio]\\ndriver = "%%s"\\nwindow_mib = 262144\\n' "$PWD/profile" > "$RAMET_HOME/config.toml"
                ramet prepare --tag ready --gpu none --network none builtin/busybox sleep 999 > /dev/null; ramet clone ready --name c > /dev/null
                ramet exec -i --vm c sh -e <<'SCRIPT'
                export PATH=/driver/bin:/bin; cd /run
                dmesg | grep -q 'window .mem 0x[0-9a-f]*00000000-0x[0-9a-f]*ffffffff 64bit pref'
                echo 240 nvidia-uvm > majors; mount --bind majors /proc/devices
                gpus() { printf 'GPU-%%s\\n' "$@" > gpus; /driver/hooks/attach x y > spec; }
                gpus 1 2; echo $(stat -c %%T /dev/nvidia0) $(grep -o '/dev/nvidia1\\|/usr/lib64/libcuda.so.1' spec)
                /driver/hooks/attach x y z 2>&1 | grep -o '.* 3 GPUs'
                mkfifo quiet; : > driver/devices; : > /dev/nvidia-plain
                for name in a b; do
                  sh -c 'trap "exec 3<&-" USR1; trap "exec 3< /dev/nvidia-plain" USR2; exec 3< /dev/nvidia-plain; while :; do read -t 1 line <> quiet; done' < /dev/null > /dev/null 2>&1 &
                  until [ -e /proc/$!/fd/3 ]; do sleep 0.1; done; echo $name > name-$!; echo running > state-$!
                done
                step() { /driver/step $1 2> said < /dev/null || printf '%%s: ' "$(sed 's/[0-9][0-9]*/N/' said)"; }
                actions() { sed "s/,/ /; ${1:-s/ --timeout.*//}" actions | xargs -I{} printf %%s, {} | sed 's/,$//'; echo; : > actions; }
                step park; actions 's/^//'; step resume; actions
                step park; gpus 3 1; step resume; actions
                for fault in fail-lock-b fail-checkpoint-b keep-b fail-restore-a; do
                  touch $fault; step park; step resume; rm $fault; actions
                done
                step resume; actions
                echo failed > state-$!; step park; step resume; actions
                SCRIPT
                """.formatted(NVIDIA, Checkout.ROOT.resolve("itests/gpu/nvidia-programs"))));
    }

    @Test
    void theVideoScrubOverwritesEverythingAndFailsIfItCannotShowThat() {
        assertEquals("""
                GPU 0: 100 of 100 MiB overwritten and checked
                0
                CUDA finds 1 GPUs, not 2
                GPU 0: cannot start CUDA: CUDA error 999
                GPU 0: cannot write its memory: CUDA error 999
                GPU 0: its memory does not read as zeros after they were written
                GPU 0: its memory does not read as zeros after they were written
                GPU 0: 100 of 16384 MiB overwritten and checked""", HOST.text("""
                gcc -Wall -Wextra -Werror -O2 -o scrub '%s/scrub.c'
                gcc -Wall -Wextra -Werror -shared -fPIC -o libcuda.so.1 '%s/itests/src/test/c/libcuda.c'
                head -c 100M /dev/urandom > video; export VIDEO_MEMORY=video LD_LIBRARY_PATH=$PWD
                ./scrub 1 2>&1; tr -d '\\0' < video | wc -c
                ./scrub 2 2>&1 && exit 1
                for fault in init write stuck deaf held; do FAULT=$fault ./scrub 1 2>&1 && exit 1; done; rm video
                """.formatted(NVIDIA, Checkout.ROOT)));
    }

    @Slow
    @Test
    void nvidiasDriverIsBuiltOnceAndLoadedBeforeTheSnapshot() {
        String packages = System.getenv("RAMET_TEST_NVIDIA_PACKAGES");
        assumeTrue(packages != null, "RAMET_TEST_NVIDIA_PACKAGES does not name a folder of NVIDIA's packages");
        assertEquals(
                """
                nvidia_uvm nvidia
                /driver/firmware
                nvidia-smi does not list 1 GPUs
                GPU 0: cannot start CUDA""", HOST.run("""
                printf '[device.vfio]\\ndriver_packages = [%%s]\\n' "$(printf '"%%s",' '%s'/*)" > "$RAMET_HOME/config.toml"
                ramet setup --gpu > /dev/null
                ramet prepare --tag ready --gpu none builtin/busybox sleep 999 > /dev/null 2> said; grep 'driver disk' said && exit 1
                ramet clone ready --name c > /dev/null
                ramet exec --vm c sh -c 'grep -o "^nvidia[a-z_]*" /proc/modules | xargs; cat /sys/module/firmware_class/parameters/path
                    export PATH=/driver/bin:/bin LD_LIBRARY_PATH=/driver/lib; /driver/hooks/attach x 2>&1 | head -n 1 | cut -d: -f1; /driver/hooks/scrub x 2>&1 | cut -d: -f1,2'
                """.formatted(packages), Duration.ofMinutes(30)).text());
    }
}
