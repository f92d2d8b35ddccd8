package dev.ramet.commands.internal.pod;

import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.support.service.PodSnapshots;
import java.time.Duration;
import java.util.List;

/** The VMs that {@code pod run} has started in this home. */
final class PodVms {
    private PodVms() {}

    static List<VmInfo> in(Invocation invocation) {
        return invocation.services().vms().list().stream()
                .map(vm -> vm.info())
                .filter(vm -> vm.snapshot() != null && vm.snapshot().startsWith(PodSnapshots.TAGS))
                .filter(vm -> vm.name().equals(PodRun.NAME)
                        || vm.name().equals(PodRun.NAME + "-" + vm.labels().get(GroupInfo.SERVICE_LABEL)))
                .toList();
    }

    static boolean isGroup(List<VmInfo> vms) {
        return vms.stream().anyMatch(vm -> !vm.name().equals(PodRun.NAME));
    }

    static void remove(List<VmInfo> vms, Invocation invocation) {
        if (isGroup(vms)) {
            invocation.services().groups().down(PodRun.NAME, Duration.ZERO, true);
        } else {
            vms.forEach(vm -> invocation.services().vms().get(vm.id()).forceRemove(Duration.ZERO, true));
        }
    }
}
