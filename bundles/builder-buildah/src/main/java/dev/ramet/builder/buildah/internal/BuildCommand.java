package dev.ramet.builder.buildah.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.image.BuildSpec;
import dev.ramet.oci.Compression;
import dev.ramet.oci.Subprocess;
import dev.ramet.oci.tar.TarEntry;
import dev.ramet.oci.tar.TarReader;
import dev.ramet.support.RawText;
import dev.ramet.support.TextFiles;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs {@code buildah build}, and passes on what it prints. */
record BuildCommand(Buildah buildah, BuildSpec spec) {
    private static final int MAX_DOCKERFILE_BYTES = 1 << 20;
    private static final List<String> USUAL_NAMES = List.of("Dockerfile", "dockerfile", "Containerfile");

    /** All the text that may name an image which the build starts from. A remote Dockerfile is not among it. */
    String mentions() throws IOException {
        return Stream.of(Stream.of(dockerfile()), spec.arguments().values().stream(), spec.contexts().values().stream())
                .flatMap(Function.identity())
                .collect(Collectors.joining("\n"));
    }

    /** Returns the image's id. */
    String run() throws IOException {
        Path id = buildah.scratch().resolve("id");
        ProcessBuilder command = buildah.command(arguments(id));
        if (isArchive()) {
            command.redirectInput(new File(spec.context()));
        }
        try (Subprocess build = Subprocess.startReporting(
                command, line -> buildah.caller().progress().notice(RawText.tame(line)))) {
            build.input().close();
            build.finish();
        }
        return Files.readString(id).strip();
    }

    private List<String> arguments(Path id) throws IOException {
        // Only Docker's format has HEALTHCHECK and SHELL.
        List<String> words = new ArrayList<>(List.of(
                "build", "--layers", "--force-rm", "--format=docker", "--identity-label=false", "--iidfile=" + id));
        words.addAll(BuildHost.options(buildah.caller()));
        // Buildah reads this option as a line of CSV.
        file().ifPresent(file -> words.add("--file=\"" + file.replace("\"", "\"\"") + "\""));
        Map.of(
                        "--no-cache",
                        spec.noCache(),
                        "--pull-always",
                        spec.pull(),
                        "--network=none",
                        spec.offline(),
                        "--target=" + spec.target(),
                        !spec.target().isEmpty())
                .forEach((option, wanted) -> words.addAll(wanted ? List.of(option) : List.of()));
        Map.of("--build-arg=", spec.arguments(), "--label=", spec.labels(), "--build-context=", spec.contexts())
                .forEach((option, pairs) ->
                        new TreeMap<>(pairs).forEach((key, value) -> words.add(option + key + "=" + value)));
        spec.secrets().forEach((name, source) -> words.add(secret(name, source)));
        spec.ssh().forEach(agent -> words.add("--ssh=" + agent));
        spec.hosts().forEach(host -> words.add("--add-host=" + host.name() + ":" + host.address()));
        words.addAll(List.of("--", isArchive() ? "-" : spec.context()));
        return words;
    }

    private static String secret(String name, String source) {
        if (!name.matches("[\\w.-]+") || source.contains(",") || source.contains("=")) {
            throw RametException.invalid(
                    "the build's secret \"" + name + "\" needs a plain id, and a source with no comma or equals sign");
        }
        return "--secret=id=" + name
                + (source.startsWith(BuildSpec.FROM_VARIABLE)
                        ? ",env=" + source.substring(BuildSpec.FROM_VARIABLE.length())
                        : ",src=" + source);
    }

    private Optional<String> file() throws IOException {
        if (!spec.inline().isEmpty()) {
            return Optional.of(Files.write(buildah.scratch().resolve("Dockerfile"), RawText.encode(spec.inline()))
                    .toString());
        } else if (isArchive() || BuildSpec.isRemote(spec.context())) {
            return Optional.of(spec.file()).filter(file -> !file.isEmpty());
        }
        Path context = Path.of(spec.context());
        if (!Files.isDirectory(context)) {
            throw RametException.notFound("the build's context " + context + " does not exist");
        }
        return Optional.of(names().stream()
                .map(context::resolve)
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> RametException.notFound("there is no " + context.resolve(names().getFirst())))
                .toString());
    }

    private String dockerfile() throws IOException {
        if (!spec.inline().isEmpty() || BuildSpec.isRemote(spec.context())) {
            return spec.inline();
        } else if (!isArchive()) {
            return TextFiles.read(Path.of(file().orElseThrow()), MAX_DOCKERFILE_BYTES);
        }
        StringBuilder found = new StringBuilder();
        List<List<String>> wanted = names().stream().map(TarEntry::components).toList();
        try (InputStream file = Files.newInputStream(Path.of(spec.context()));
                InputStream archive = Compression.decompressing(file)) {
            TarReader members = new TarReader(archive);
            for (TarEntry member = members.next();
                    member != null && found.length() < MAX_DOCKERFILE_BYTES;
                    member = members.next()) {
                if (wanted.contains(TarEntry.components(member.path()))) {
                    found.append(new String(members.content().readNBytes(MAX_DOCKERFILE_BYTES), UTF_8));
                }
            }
        }
        return found.toString();
    }

    private List<String> names() {
        return spec.file().isEmpty() ? USUAL_NAMES : List.of(spec.file());
    }

    private boolean isArchive() {
        return !BuildSpec.isRemote(spec.context()) && Files.isRegularFile(Path.of(spec.context()));
    }
}
