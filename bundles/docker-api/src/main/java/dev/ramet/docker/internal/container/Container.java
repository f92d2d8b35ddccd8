package dev.ramet.docker.internal.container;

import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.docker.internal.http.DockerError;
import dev.ramet.docker.internal.image.DockerImage;
import dev.ramet.docker.internal.resource.NetworkRoutes;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;

/** A VM at one moment, in Docker's words. */
public record Container(Vm vm, VmInfo info, VmSpec spec) {
    /** Stands for the exit status of a VM that ended without one. */
    public static final int LOST_STATUS = 255;

    static Container of(Vm vm) {
        return new Container(vm, vm.info(), vm.spec());
    }

    public static String imageOf(VmInfo vm) {
        return vm.snapshot() == null ? vm.image() : DockerImage.SNAPSHOTS + vm.snapshot();
    }

    Extras extras() {
        return Extras.in(info.labels());
    }

    Map<String, String> labels() {
        return Extras.without(info.labels());
    }

    boolean hasTerminal() {
        return spec.process().terminal() != null;
    }

    /** A paused one counts, and one that is starting does not yet. */
    boolean isRunning() {
        return info.status() == VmInfo.Status.RUNNING || info.status() == VmInfo.Status.PAUSED;
    }

    boolean isStopped() {
        return !isRunning() && info.status() != VmInfo.Status.STARTING;
    }

    String state() {
        return info.status() == VmInfo.Status.STARTING
                ? "created"
                : info.status().name().toLowerCase(Locale.ROOT);
    }

    int exitCode() {
        return Objects.requireNonNullElse(info.exitCode(), info.status() == VmInfo.Status.EXITED ? LOST_STATUS : 0);
    }

    String health() {
        VmInfo.Health health = info.health();
        if (health == null) {
            return spec.health() == null ? "none" : info.status() == VmInfo.Status.EXITED ? "unhealthy" : "starting";
        }
        return health.name().toLowerCase(Locale.ROOT);
    }

    /** Its own card comes first, under one of Docker's fixed names. */
    List<String> networks() {
        NetworkSpec network = spec.network();
        String own = spec.backends().network().equals(NetworkRoutes.NONE) ? NetworkRoutes.NONE : NetworkRoutes.BRIDGE;
        return Stream.concat(
                        network.ownCard() ? Stream.of(own) : Stream.empty(),
                        network.joins().stream().map(NetworkSpec.Join::network))
                .toList();
    }

    Container requireRunning() {
        if (isStopped()) {
            throw DockerError.conflict("container " + info.id() + " is not running");
        }
        return this;
    }
}
