package dev.ramet.itests.osgi;

import static org.junit.Assert.assertEquals;
import static org.junit.Assert.assertFalse;
import static org.junit.Assert.assertNotNull;
import static org.junit.Assert.assertNotSame;
import static org.junit.Assert.assertThrows;
import static org.junit.Assert.assertTrue;
import static org.ops4j.pax.exam.CoreOptions.bundle;
import static org.ops4j.pax.exam.CoreOptions.frameworkProperty;
import static org.ops4j.pax.exam.CoreOptions.junitBundles;

import dev.ramet.api.Caller;
import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkMode;
import dev.ramet.api.service.Host;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.itests.DroppedInNetwork;
import dev.ramet.itests.rig.Checkout;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.inject.Inject;
import org.junit.Test;
import org.junit.runner.RunWith;
import org.ops4j.pax.exam.Configuration;
import org.ops4j.pax.exam.Option;
import org.ops4j.pax.exam.junit.PaxExam;
import org.ops4j.pax.exam.spi.reactors.ExamReactorStrategy;
import org.ops4j.pax.exam.spi.reactors.PerClass;
import org.osgi.framework.Bundle;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.FrameworkUtil;
import org.osgi.framework.ServiceRegistration;
import org.osgi.framework.wiring.BundleWire;
import org.osgi.framework.wiring.BundleWiring;

/** The installation's bundles in a real Felix, seen from a bundle. Pax Exam has only a JUnit 4 runner. */
@RunWith(PaxExam.class)
@ExamReactorStrategy(PerClass.class)
public class RegistryTest {
    @Inject
    BundleContext context;

    @Inject
    Host host;

    @Inject
    Vms vms;

    @Configuration
    public Option[] configure() throws IOException {
        Path home = Files.createTempDirectory(Files.createDirectories(Checkout.WORK), "exam");
        try (Stream<Path> jars = Files.list(Checkout.INSTALLATION.resolve("bundles"))) {
            Stream<Option> bundles = jars.sorted()
                    .filter(jar -> !jar.toString().contains("fileinstall"))
                    .map(jar -> bundle("reference:" + jar.toUri())
                            .start(!jar.toString().contains("gogo.jline")));
            return Stream.concat(
                            bundles,
                            Stream.of(
                                    junitBundles(),
                                    frameworkProperty("ramet.home").value(home.toString()),
                                    frameworkProperty("ramet.cache")
                                            .value(home.resolve("cache").toString()),
                                    frameworkProperty("ramet.installation").value(Checkout.INSTALLATION.toString())))
                    .toArray(Option[]::new);
        }
    }

    @Test
    public void everyBackendIsFoundThroughTheRegistry() {
        assertTrue(
                plugins().toString(),
                plugins()
                        .containsAll(List.of(
                                "hypervisor firecracker",
                                "hypervisor cloud-hypervisor",
                                "hypervisor qemu",
                                "hypervisor gvisor",
                                "network rootless",
                                "network none",
                                "storage overlay",
                                "memory file",
                                "memory lazy",
                                "memory eager",
                                "memory shared",
                                "storage btrfs",
                                "profile distro",
                                "profile podman",
                                "volume fuse",
                                "volume nfs",
                                "image builtin")));
        assertEquals(List.of(), vms.list());
    }

    @Test
    public void aStoppedBackendIsNamedAndComesBack() throws BundleException {
        Bundle qemu = ours().filter(bundle -> bundle.getSymbolicName().endsWith("qemu"))
                .findFirst()
                .orElseThrow();
        qemu.stop();
        try {
            assertFalse(plugins().contains("hypervisor qemu"));

            Caller caller = new Caller(Path.of("/"), Map.of(), Progress.SILENT);
            RametException refusal =
                    assertThrows(RametException.class, () -> host.setUp(VmSpec.Backends.AUTO, "qemu", caller));
            assertTrue(
                    refusal.getMessage(), refusal.getMessage().contains("no running bundle provides the hypervisor"));
        } finally {
            qemu.start();
        }
        assertTrue(plugins().contains("hypervisor qemu"));
    }

    @Test
    public void everyKindOfBackendIsSwappedWhileCoreRuns() throws Exception {
        for (String kind : List.of(
                "hypervisor.Hypervisor",
                "network.NetworkMode",
                "storage.Storage",
                "memory.MemorySource",
                "guest.GuestProfile",
                "image.ImageSource",
                "volume.VolumeDriver",
                "device.DeviceProvider")) {
            Set<String> before = Set.copyOf(plugins());
            Bundle provider = context.getAllServiceReferences("dev.ramet.api." + kind, null)[0].getBundle();
            ClassLoader old = provider.adapt(BundleWiring.class).getClassLoader();
            provider.stop();
            assertTrue(kind, plugins().size() < before.size());
            provider.update();
            provider.start();
            assertNotSame(kind, old, provider.adapt(BundleWiring.class).getClassLoader());
            assertEquals(kind, before, Set.copyOf(plugins()));
        }
    }

    @Test
    public void everyFrontEndAndCoreItselfOfferTheSameServicesAfterASwap() throws Exception {
        for (String name : List.of(
                "shell.commands",
                "docker.api",
                "http.api",
                "e2b.api",
                "web.console",
                "topology",
                "simulation",
                "image.store",
                "core")) {
            Bundle bundle = ours().filter(one -> one.getSymbolicName().equals("dev.ramet." + name))
                    .findFirst()
                    .orElseThrow();
            Set<String> before = servicesOf(bundle);
            assertFalse(name, before.isEmpty());
            bundle.update();
            assertEquals(name, before, servicesOf(bundle));
        }
    }

    private static Set<String> servicesOf(Bundle bundle) {
        return Stream.of(bundle.getRegisteredServices())
                .flatMap(service -> Stream.of((String[]) service.getProperty(Constants.OBJECTCLASS)))
                .collect(Collectors.toSet());
    }

    @Test
    public void pluginsAreOrderedByRanking() {
        ServiceRegistration<NetworkMode> registration = context.registerService(
                NetworkMode.class,
                new DroppedInNetwork(),
                FrameworkUtil.asDictionary(Map.of(Constants.SERVICE_RANKING, 0)));
        try {
            assertEquals(
                    List.of(
                            "network rootless",
                            "network user",
                            "network bridged",
                            "network routed",
                            "network dropped-in",
                            "network none"),
                    plugins().stream()
                            .filter(plugin -> plugin.startsWith("network"))
                            .toList());
        } finally {
            registration.unregister();
        }
    }

    @Test
    public void bundlesAreWiredOnlyToTheApiAndLibraries() {
        Set<String> providers = ours().map(bundle -> bundle.adapt(BundleWiring.class))
                .flatMap(wiring -> wiring.getRequiredWires("osgi.wiring.package").stream())
                .map(BundleWire::getProvider)
                .map(revision -> revision.getSymbolicName())
                .filter(name -> name.startsWith("dev.ramet."))
                .collect(Collectors.toSet());
        assertEquals(
                Set.of(
                        "dev.ramet.api",
                        "dev.ramet.support",
                        "dev.ramet.linux",
                        "dev.ramet.compose",
                        "dev.ramet.image.oci",
                        "dev.ramet.network.kit",
                        "dev.ramet.vmm.kit"),
                providers);
    }

    @Test
    public void commandsAreOfferedToGogo() throws Exception {
        assertNotNull(
                context.getAllServiceReferences(null, "(&(osgi.command.scope=ramet)(osgi.command.function=clone))"));
    }

    private Stream<Bundle> ours() {
        return Stream.of(context.getBundles())
                .filter(bundle -> bundle.getSymbolicName().startsWith("dev.ramet."));
    }

    private List<String> plugins() {
        return host.plugins().stream()
                .map(plugin -> plugin.kind() + " " + plugin.name())
                .toList();
    }
}
