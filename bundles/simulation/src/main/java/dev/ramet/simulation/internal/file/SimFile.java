package dev.ramet.simulation.internal.file;

import com.fasterxml.jackson.databind.JsonNode;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.api.group.GroupSpec;
import dev.ramet.api.network.Egress;
import dev.ramet.api.sim.FaultFamily;
import dev.ramet.api.vm.MountSpec;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.compose.ComposeFile;
import dev.ramet.compose.Isolation;
import dev.ramet.compose.ProjectOptions;
import dev.ramet.compose.Value;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/**
 * A file that has been read.
 *
 * @param system the group as seeds get it: with no egress, no fixed host ports, and copies in place of shared folders
 * @param text the section with its variables filled in
 * @param setupText the parts of it that shape the snapshot
 */
public record SimFile(Path path, GroupSpec system, Scenario scenario, String text, String setupText) {
    private static final String SECTION = "x-ramet-sim";

    /** A folder stands for the project that Compose finds from there. */
    public static SimFile read(Path file, List<FaultFamily> families, Caller caller) {
        ComposeFile compose = Files.isDirectory(file)
                ? new ComposeFile(
                        new ProjectOptions(List.of(), null, List.of(), null),
                        new Caller(file.normalize(), caller.environment(), caller.progress()))
                : new ComposeFile(new ProjectOptions(List.of(file), null, List.of(), null), caller);
        GroupSpec group = compose.group(compose.name());
        Value section = compose.extension(SECTION);
        Scenario scenario = new ScenarioReader(group, families).read(section);
        compose.refuseUnsupported();
        JsonNode all = section.json();
        return new SimFile(
                file.normalize(),
                sealed(Isolation.of(group)),
                scenario,
                all.toString(),
                all.path("setup") + " " + all.path("world"));
    }

    /** A file that another host has read, from its {@link #text}. No snapshot can be prepared from it. */
    public static SimFile of(GroupSpec system, String text, List<FaultFamily> families) {
        Scenario scenario = new ScenarioReader(system, families).read(Value.ofJson(SECTION, text));
        return new SimFile(system.directory(), system, scenario, text, "");
    }

    /** The files and folders that the words of those steps name, where they are commands on the host. */
    public List<Path> pathsNamedBy(List<Scenario.Step> steps) {
        Path project = system.directory();
        return steps.stream()
                .filter(Scenario.Step::isHostCommand)
                .flatMap(step -> ((Scenario.Code.Command) step.code()).arguments().stream())
                .flatMap(argument ->
                        Stream.concat(Stream.of(argument), Stream.of(argument.split("[\\s<>|;&()'\"=@*]+"))))
                .filter(word -> !word.startsWith("/") && new File(project.toFile(), word).exists())
                .map(word -> project.resolve(word).normalize())
                .filter(named -> !project.startsWith(named))
                .toList();
    }

    private static GroupSpec sealed(GroupSpec group) {
        group.networks().stream().filter(GroupSpec.Network::external).findAny().ifPresent(network -> {
            throw RametException.invalid("the simulation would reach the external network " + network.name()
                    + "; make it one of the file's own");
        });
        return group.map(service -> sealed(service.vm(), group.volumes()));
    }

    private static VmSpec sealed(VmSpec vm, List<String> ownVolumes) {
        return vm.withNetwork(vm.network().withoutHostPorts().withEgress(Egress.CLOSED))
                // A crashed service comes back when the seed says so.
                .withLifecycle(vm.lifecycle().withRestart(RestartPolicy.NEVER))
                .withMounts(vm.mounts().stream()
                        .map(mount -> ownVolumes.contains(mount.source()) || mount instanceof MountSpec.Tmpfs
                                ? mount
                                : sealed(mount))
                        .toList());
    }

    /** Folders that are only read are copied too, so that an edit changes no sweep, and the snapshot serves on any host. */
    private static MountSpec sealed(MountSpec mount) {
        if (mount instanceof MountSpec.Share && Files.isDirectory(Path.of(mount.source()))) {
            return new MountSpec.PackedFolder(mount.source(), mount.target(), MountSpec.Access.WRITE)
                    .withReadOnly(mount.readOnly());
        }
        if (!mount.readOnly() && !mount.anonymous() && !(mount instanceof MountSpec.PackedFolder)) {
            throw RametException.invalid("the simulation would write to " + mount.source() + "; mount it with :ro");
        }
        return mount;
    }
}
