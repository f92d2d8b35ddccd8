package dev.ramet.vmm;

import dev.ramet.api.Availability;
import dev.ramet.api.Caller;
import dev.ramet.api.RametException;
import dev.ramet.support.HostTool;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.function.Function;

/**
 * A VMM that distributions do not package. It is the configured one, else the downloaded one, else the one on PATH.
 *
 * @param name the hypervisor's, and its program's
 * @param fault why a version is known not to work
 */
public record DownloadableVmm(
        String name,
        VmmProgram program,
        String configured,
        Release release,
        Path cache,
        Function<VmmVersion, Optional<String>> fault) {

    public Availability availability() {
        String fix = configured.isBlank()
                ? "ramet setup --hypervisor " + name
                : "correct or remove binary under [hypervisor." + name + "] in config.toml";
        try {
            Optional<Path> binary = find();
            Optional<String> reason = binary.isEmpty()
                    ? Optional.of((configured.isBlank() ? name : configured) + " is not installed")
                    : faultOf(binary.get());
            return reason.isEmpty() ? new Availability.Available() : new Availability.Unavailable(reason.get(), fix);
        } catch (RametException e) {
            return new Availability.Unavailable(String.valueOf(e.getMessage()), fix);
        }
    }

    public Path path() {
        return find().orElseThrow(() -> RametException.unavailable(name + " is no longer installed"));
    }

    public VmmVersion version() {
        return program.version(path());
    }

    /** A configured program would hide the download, so that is refused with its own fix. */
    public void install(Caller caller) {
        if (configured.isBlank()) {
            release.install(release.placeIn(cache, name), caller);
        }
        availability().require();
    }

    private Optional<String> faultOf(Path binary) {
        VmmVersion version = program.version(binary);
        return fault.apply(version)
                .map(reason -> "%s %s does not work with Ramet: %s".formatted(name, version, reason));
    }

    private Optional<Path> find() {
        if (!configured.isBlank()) {
            return new HostTool(configured, name).find().map(Path::toAbsolutePath);
        }
        return Optional.of(release.placeIn(cache, name))
                .filter(Files::isExecutable)
                .or(new HostTool(name, name)::find);
    }
}
