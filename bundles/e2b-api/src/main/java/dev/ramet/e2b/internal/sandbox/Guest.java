package dev.ramet.e2b.internal.sandbox;

import dev.ramet.api.RametException;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.Captured;
import dev.ramet.support.Timeouts;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * What all the sandboxes of one template have in common.
 *
 * @param account in which commands and files are handled, unless a request names a user
 */
public record Guest(int cpus, int memoryMib, long diskMib, Account account) {
    private static final int MAX_ANSWER_BYTES = 100;
    private static final Pattern BLOCKS = Pattern.compile("([0-9]{1,12}) ([0-9]{1,6})\n");

    /** Asks the VM, which takes a few round trips. */
    static Guest of(Vm vm) {
        VmInfo info = vm.info();
        return new Guest(info.cpus(), info.memoryMib(), diskMib(vm), Account.usual(vm));
    }

    private static long diskMib(Vm vm) {
        ProcessSpec stat = ProcessSpec.of(List.of("stat", "-f", "-c", "%b %S", "/container"));
        Captured answer =
                Captured.of(() -> vm.exec(stat, Vm.Place.VM), new byte[0], Timeouts.seconds(30), MAX_ANSWER_BYTES);
        Matcher blocks = BLOCKS.matcher(answer.stdout());
        if (!blocks.matches()) {
            throw new RametException("the guest did not tell the size of its disk");
        }
        return (Long.parseLong(blocks.group(1)) * Long.parseLong(blocks.group(2))) >> 20;
    }
}
