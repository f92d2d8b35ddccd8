package dev.ramet.commands.internal.pod;

import dev.ramet.api.RametException;
import dev.ramet.api.client.Client;
import dev.ramet.api.group.GroupInfo;
import dev.ramet.api.vm.Signals;
import dev.ramet.api.vm.TerminalSize;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.commands.internal.verb.Invocation;
import dev.ramet.commands.internal.vm.GroupLogs;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** A pod's copy of a group, as one workload: the services' logs are its log, and it ends when one of them does. */
final class PodGroup implements Client.Listener {
    private final String mainService;
    private final Invocation invocation;
    /** In starting order. */
    private final List<Vm> vms;

    /** Without a main service, the first that ends is taken for it. */
    PodGroup(String mainService, Invocation invocation) {
        this.mainService = mainService;
        this.invocation = invocation;
        vms = invocation.services().groups().get(PodRun.NAME).vms().stream()
                .map(vm -> invocation.services().vms().get(vm.id()))
                .toList();
    }

    /** After a restart of the daemon, the logs go on from that moment. */
    void follow(boolean resumed) {
        Client client = invocation.client();
        client.resumeWith(List.of("pod", "resume", "--", mainService));
        client.listen(Set.of(Client.Mode.SIGNALS), this);

        ExecutorService threads = Executors.newVirtualThreadPerTaskExecutor();
        try {
            Future<?> logs = threads.submit(() -> GroupLogs.print(
                    vms, true, vm -> new ServiceLog(vm, resumed, invocation.progress()::notice), client));
            int status = threads.invokeAny(vms.stream()
                    .filter(vm -> mainService.isEmpty()
                            || mainService.equals(vm.info().labels().get(GroupInfo.SERVICE_LABEL)))
                    .<Callable<Integer>>map(vm -> () -> statusOf(vm))
                    .toList());
            stopAll();
            logs.get();
            invocation.exitWith(status);
            client.reportStatus(status);
        } catch (InterruptedException e) {
            throw RametException.cancelled(e);
        } catch (ExecutionException e) {
            throw new RametException("cannot follow the group: " + e.getMessage(), e.getCause());
        } finally {
            threads.shutdownNow();
        }
        PodVms.remove(PodVms.in(invocation), invocation);
    }

    private int statusOf(Vm vm) {
        try {
            return vm.awaitExit();
        } catch (RametException e) {
            if (!Thread.currentThread().isInterrupted()) {
                invocation.progress().notice(String.valueOf(e.getMessage()));
            }
            return Invocation.FAILED;
        }
    }

    /** A service goes before those that it depends on. */
    private void stopAll() {
        vms.reversed().forEach(vm -> vm.stop(vm.spec().lifecycle().grace()));
    }

    @Override
    public void signalled(int signal) {
        if (signal == Signals.TERM) {
            stopAll();
        } else {
            vms.stream()
                    .filter(vm -> vm.info().status() == VmInfo.Status.RUNNING)
                    .forEach(vm -> vm.signal(signal));
        }
    }

    @Override
    public void input(long offset, byte[] bytes) {
        // A group reads no input.
    }

    @Override
    public void inputEnded() {
        // Likewise.
    }

    @Override
    public void resized(TerminalSize size) {
        // It has no terminal.
    }
}
