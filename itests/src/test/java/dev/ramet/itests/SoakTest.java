package dev.ramet.itests;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.ramet.itests.rig.Slow;
import dev.ramet.itests.rig.TestHost;
import java.time.Duration;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The daemon is no larger after many VMs than after some. */
@Slow
class SoakTest {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser().withGvisor();

    private record Size(long heapKib, long residentKib, long threads, long virtualThreads, long descriptors) {}

    /** The emulator takes several times as long for a cycle. */
    @ParameterizedTest
    @CsvSource({"gvisor, 20000", "qemu, 2000"})
    void manyCyclesLeaveTheDaemonAsItWas(String engine, int cycles) {
        HOST.use(engine);
        HOST.text(
                "ramet run -d --name a -m 192m builtin/busybox sleep 99999; ramet snapshot create a --tag warm; ramet rm -f -t 0 a");
        Size early = after(cycles / 4);
        Size late = after(cycles - cycles / 4);
        System.out.printf("%s after %d: %s%nafter %d: %s%n", engine, cycles / 4, early, cycles, late);
        assertTrue(
                late.heapKib() <= early.heapKib() + 512 && late.residentKib() <= early.residentKib() * 1.15,
                early + " became " + late);
        assertTrue(
                late.threads() <= early.threads() + 4 && late.virtualThreads() <= early.virtualThreads(),
                early + " became " + late);
        assertTrue(late.descriptors() <= early.descriptors(), early + " became " + late);
    }

    private static Size after(int cycles) {
        long[] figures = Stream.of(
                        HOST.run("""
                        cycle() { for ((n = 0; n < %d; n++)); do vm=$(ramet clone warm); [ $(ramet exec $vm echo $n) = $n ]; ramet rm -f -t 0 $vm > /dev/null; done; }
                        cycle & other=$!; cycle; wait $other; ramet pool prune > /dev/null; pid=$(daemon_pid); sleep 20
                        resident=$(awk '/^VmRSS/ { print $2 }' /proc/$pid/status); '%s/bin/jcmd' $pid GC.class_histogram > classes
                        echo $(awk '/^Total/ { print int($3 / 1024) }' classes) $resident $(ls /proc/$pid/task | wc -l) \\
                            $(awk '$4 == "java.lang.VirtualThread" { print $2 }' classes) $(ls /proc/$pid/fd | wc -l)
                        """.formatted(cycles / 2, System.getProperty("java.home")), Duration.ofMinutes(90))
                                .text()
                                .split(" "))
                .mapToLong(Long::parseLong)
                .toArray();
        return new Size(figures[0], figures[1], figures[2], figures[3], figures[4]);
    }
}
