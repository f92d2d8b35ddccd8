package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** The keeper's disk server, with a program that stands in for a VMM, and QEMU's own tool as the judge of what it writes. */
class DiskServerTest {
    private static final String WRITER = """
            #define _GNU_SOURCE
            #include <fcntl.h>
            #include <stdio.h>
            #include <stdlib.h>
            #include <string.h>
            #include <unistd.h>
            static char bytes[300000], expected[sizeof bytes];
            int main(void) {
                int disk = open("disk-0.raw", O_RDWR), model = open("model.raw", O_RDWR);
                if (lseek(disk, 0, SEEK_END) != lseek(model, 0, SEEK_END)) return 1;
                for (int step = 0; step < 3000; step++) {
                    // Around the end of the first table's reach, and mostly not on a cluster's edge.
                    long count = 1 + rand() % sizeof bytes, at = (496 << 20) + rand() % (32 << 20), kind = rand() % 4;
                    if (pread(disk, bytes, count, at) != count || pread(model, expected, count, at) != count || memcmp(bytes, expected, count)) return 2;
                    memset(bytes, kind == 1 ? step : 0, count);
                    if (kind == 1 ? pwrite(disk, bytes, count, at) != count : kind == 2 && fallocate(disk, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, at, count)) return 3;
                    if ((kind == 1 || kind == 2) && pwrite(model, bytes, count, at) != count) return 4;
                    if (step % 1000 == 500 && fsync(disk)) return 5;
                }
                if (pwrite(disk, bytes, 2, lseek(disk, 0, SEEK_END) - 1) >= 0 || access("disk-2.qcow2", F_OK) == 0) return 6;
                dprintf(1, "done\\n");
                return pause();
            }
            """;

    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void readsAndWritesAsOneRawFileAndLeavesTheLowerLayersAlone() throws IOException {
        assumeTrue(Files.isWritable(Path.of("/dev/fuse")), "this user may not open /dev/fuse");
        Files.writeString(HOST.folder().resolve("writer.c"), WRITER);
        assertEquals("flushed\nImages are identical.", HOST.text("""
                mkdir vm; cd vm; musl-gcc -static -o writer ../writer.c
                truncate -s 1G disk-0.raw; dd if=/dev/urandom of=disk-0.raw bs=1M seek=500 count=20 conv=notrunc status=none
                qemu-img create -q -f qcow2 -F raw -b disk-0.raw disk-1.qcow2
                qemu-io -c 'write -P 7 505M 3M' -c 'write -z 514M 2M' disk-1.qcow2 > /dev/null
                qemu-img create -q -f qcow2 -F qcow2 -b disk-1.qcow2 disk-2.qcow2; qemu-img convert -O raw disk-2.qcow2 model.raw
                cksum disk-0.raw disk-1.qcow2 > before
                '%s/libexec/ramet-keeper' jail read $PWD/writer write model.raw layered 3 disk-0.raw disk-{1,2}.qcow2 vmm 1 $PWD/writer 0 restart 1 /bin/true 0
                trap 'socat - UNIX:keeper.sock <<< K > /dev/null' EXIT
                eventually sh -c 'grep done console.log || test -e exit'; [ ! -e exit ] || { cat exit vmm.log >&2; false; }
                socat -u UNIX:disks.sock -; echo
                qemu-img check -q disk-2.qcow2; qemu-img compare disk-2.qcow2 model.raw; cksum disk-0.raw disk-1.qcow2 | cmp - before
                """.formatted(Checkout.INSTALLATION)));
    }
}
