package dev.ramet.itests;

import dev.ramet.api.sim.Check;
import dev.ramet.api.sim.Driver;
import dev.ramet.api.sim.Fault;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.sim.Testbed;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.itests.rig.TestBundles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.Constants;

/** A third party's fault family, driver and check. The fault leaves a file, which the driver looks for. */
public final class DroppedInSimulation implements BundleActivator, FaultFamily, Driver, Check {
    static void writeTo(Path jar) throws IOException {
        TestBundles.write(
                jar,
                TestBundles.named(
                        "example.simulation",
                        Constants.BUNDLE_ACTIVATOR,
                        DroppedInSimulation.class.getName(),
                        Constants.IMPORT_PACKAGE,
                        "dev.ramet.api.sim,dev.ramet.api.vm,org.osgi.framework"),
                DroppedInSimulation.class);
    }

    @Override
    public void start(BundleContext context) {
        context.registerService(
                new String[] {FaultFamily.class.getName(), Driver.class.getName(), Check.class.getName()}, this, null);
    }

    @Override
    public void stop(BundleContext context) {}

    @Override
    public String name() {
        return "litter";
    }

    @Override
    public Scope scope() {
        return Scope.SERVICE;
    }

    @Override
    public Healing inject(Fault fault, Testbed system) {
        succeeds(system, fault.service(), "touch", "/litter");
        return () -> {};
    }

    @Override
    public Completion perform(String operation, String valueJson, Testbed system) throws InterruptedException {
        while (!succeeds(system, "server", "test", "-e", "/litter")) {
            Thread.sleep(50);
        }
        return new Completion(Type.OK, valueJson);
    }

    @Override
    public List<String> violations(List<String> history, List<String> ledger, Testbed system) {
        return history.stream()
                .filter(line -> line.contains("\"ok\""))
                .map(line -> "litter was seen")
                .toList();
    }

    private static boolean succeeds(Testbed system, String service, String... command) {
        try (Attachment run = system.vm(service).exec(ProcessSpec.of(List.of(command)), Vm.Place.CONTAINER)) {
            return run.next().isEmpty() && run.exitStatus() == 0;
        }
    }
}
