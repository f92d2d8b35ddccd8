package dev.ramet.core.internal.launch;

import dev.ramet.api.Trace;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.hypervisor.Hypervisor;
import dev.ramet.api.hypervisor.MachineSpec;
import dev.ramet.api.hypervisor.Snapshotting;
import dev.ramet.api.hypervisor.Vmm;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import dev.ramet.api.sandbox.Sandboxing;
import dev.ramet.core.internal.device.GuestDriver;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.Identity;
import dev.ramet.core.internal.model.Drives;
import java.time.Duration;
import java.util.function.Consumer;

/** One way for a VM to start, in the order of its steps. */
sealed interface StartMethod {
    Vmm describe(MachineSpec spec);

    /** Whether the keeper must hold a userfaultfd for it. */
    boolean isServed();

    /** Once the VMM runs, and before the link is opened. */
    void load(MachineSpec spec, long pid);

    /** Once the network is up as well: makes the guest this VM. */
    void identify(VmGpus gpus, Identity identity);

    /** Returns once all of its memory is there, if that arrives while the guest runs. */
    default void awaitMemory() {}

    /** Whether its workload is running by then. */
    boolean hasWorkload();

    /** A cold boot. */
    record Boot(Hypervisor hypervisor, Guest guest, Duration timeout) implements StartMethod {
        @Override
        public Vmm describe(MachineSpec spec) {
            return hypervisor.boot(spec, guest);
        }

        @Override
        public boolean isServed() {
            return false;
        }

        @Override
        public void load(MachineSpec spec, long pid) {
            if (hypervisor instanceof Sandboxing sandbox) {
                sandbox.start(spec, pid);
            }
        }

        @Override
        public void identify(VmGpus gpus, Identity identity) {
            RunningVm vm = gpus.vm();
            vm.agent().link().awaitWelcome(timeout);
            Trace.mark("boot the kernel");
            HugePages.takeFor(vm);
            vm.agent().configure(identity);
            if (vm.record().resolved().gpus() != null) {
                new GuestDriver(vm.agent()).load(Drives.DRIVER_DEVICE);
            }
            if (guest.system() != null) {
                vm.agent().bootSystem(timeout.multipliedBy(3));
                Trace.mark("boot the system");
            }
        }

        @Override
        public boolean hasWorkload() {
            return false;
        }
    }

    /** From the snapshot whose files the VM's folder holds. */
    record Restore(
            Snapshotting hypervisor,
            MemorySource source,
            CloneMemory memory,
            MemoryBacking backing,
            boolean hasWorkload,
            Consumer<Agent> beforeThaw)
            implements StartMethod {
        Restore(
                Snapshotting hypervisor,
                MemorySource source,
                CloneMemory memory,
                boolean hasWorkload,
                Consumer<Agent> beforeThaw) {
            this(hypervisor, source, memory, source.open(memory), hasWorkload, beforeThaw);
        }

        @Override
        public Vmm describe(MachineSpec spec) {
            return hypervisor.restore(spec, backing);
        }

        @Override
        public boolean isServed() {
            return backing instanceof MemoryBacking.Served;
        }

        @Override
        public void load(MachineSpec spec, long pid) {
            source.serve(memory);
            hypervisor.load(spec, pid, backing);
            source.awaitReady(memory);
            Trace.mark("load the snapshot");
        }

        @Override
        public void awaitMemory() {
            source.awaitFilled(memory);
        }

        @Override
        public void identify(VmGpus gpus, Identity identity) {
            RunningVm vm = gpus.vm();
            if (!isServed()) {
                HugePages.takeFor(vm);
            }
            beforeThaw.accept(vm.agent());
            if (hasWorkload && vm.record().resolved().wantsGpus()) {
                // A restore in two halves, between which the agent can run commands and the workload cannot.
                vm.agent().readdress(identity.wiring().orElseThrow());
                gpus.plugIn();
                vm.agent().renew(identity);
            } else {
                vm.agent().restore(identity);
            }
        }
    }
}
