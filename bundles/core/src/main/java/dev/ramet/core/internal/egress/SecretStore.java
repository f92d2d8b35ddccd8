package dev.ramet.core.internal.egress;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Destination;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.SecretInfo;
import dev.ramet.api.network.SecretUse;
import dev.ramet.api.service.Secrets;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.model.Names;
import dev.ramet.support.StoredFormat;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** Keeps the home's secrets in one file, which is the only place on disk that has their values. */
@Component(service = {Secrets.class, SecretStore.class})
public final class SecretStore implements Secrets {
    /** A shorter value would be taken out of replies that only happen to have it. */
    private static final int MIN_VALUE_LENGTH = 4;

    private static final int MAX_VALUE_BYTES = 8192;
    private static final int MAX_SECRETS = 1000;
    private static final StoredFormat<Stored> FORMAT = StoredFormat.first("list of secrets", Stored.class);

    record Secret(SecretInfo info, String value) {
        @Override
        public String toString() {
            return info.name();
        }
    }

    record Stored(List<Secret> secrets) {}

    private final Path file;
    private @Nullable List<Secret> secrets;

    @Activate
    public SecretStore(@Reference Home home) {
        file = home.state().resolve("secrets.json");
    }

    @Override
    public synchronized SecretInfo create(String name, String value, List<Destination> hosts, boolean replace) {
        Optional<SecretInfo> old = find(Names.requireValid(name)).map(Secret::info);
        if (old.isPresent() && !replace) {
            throw RametException.conflict("there is a secret named " + name + "; --replace gives it another value");
        }
        if (old.isEmpty() && all().size() >= MAX_SECRETS) {
            throw RametException.exhausted("a home has at most " + MAX_SECRETS + " secrets; remove some");
        }
        Instant now = Instant.now();
        SecretInfo info = new SecretInfo(
                name,
                hosts.isEmpty() && old.isPresent() ? old.get().hosts() : SecretInfo.requireHosts(hosts),
                old.map(SecretInfo::created).orElse(now),
                now);
        write(Stream.concat(allBut(name), Stream.of(new Secret(info, requireFitForAHeader(value)))));
        return info;
    }

    @Override
    public List<SecretInfo> list() {
        return all().stream().map(Secret::info).toList();
    }

    @Override
    public synchronized void remove(String name) {
        write(allBut(get(name).name()));
    }

    /** Gives a new VM's spec its secrets' hosts, their placeholders, and trust in their authorities. */
    public VmSpec resolve(VmSpec spec) {
        List<SecretUse> uses = spec.network().secrets().stream()
                .map(use -> new SecretUse(
                        use.name(), use.variable(), get(use.name()).hosts()))
                .toList();
        if (uses.isEmpty()) {
            return spec;
        }
        ProcessSpec process = spec.workload().process();
        for (SecretUse use : uses) {
            if (process.environment().stream()
                    .anyMatch(entry -> entry.startsWith(use.variable() + "=") && !entry.endsWith(use.placeholder()))) {
                throw RametException.invalid(
                        "the variable " + use.variable() + " is given both a value and a secret; leave one out");
            }
        }
        NetworkSpec network = spec.network().withSecrets(uses);
        return spec.withNetwork(network)
                .withSecurity(spec.security()
                        .withAuthorities(Stream.concat(
                                        spec.security().authorities().stream(),
                                        network.secretHosts().stream().map(Destination::target))
                                .toList()))
                .withWorkload(spec.workload()
                        .withProcess(process.withEnvironment(Stream.concat(
                                        process.environment().stream(),
                                        uses.stream().map(use -> use.variable() + "=" + use.placeholder()))
                                .toList())));
    }

    @Override
    public void requireReplacements(List<SecretUse> had, List<SecretUse> asked) {
        Map<String, List<SecretUse>> byVariable =
                had.stream().collect(groupingBy(SecretUse::variable, TreeMap::new, toList()));
        Set<String> seen = new HashSet<>();
        for (SecretUse use : asked) {
            List<SecretUse> replaced = byVariable.get(use.variable());
            if (replaced == null) {
                throw RametException.invalid(
                        "the snapshot has no secret in the variable %s; a clone can only be given another in %s"
                                .formatted(use.variable(), had.isEmpty() ? "one that has" : byVariable.keySet()));
            } else if (!seen.add(use.variable())) {
                throw RametException.invalid("the variable " + use.variable() + " is given two secrets; leave one out");
            }
            List<Destination> hosts = get(use.name()).hosts();
            for (SecretUse old : replaced) {
                if (Collections.disjoint(hosts, old.hosts())) {
                    throw RametException.invalid("the secret %s is for %s, but the snapshot's %s is for %s"
                            .formatted(use.name(), hosts, use.variable(), old.hosts()));
                }
            }
        }
    }

    /** Empty unless the secret is, just now, for that server. */
    Optional<String> valueFor(String secret, String host, int port) {
        return find(secret)
                .filter(found -> found.info().hosts().stream().anyMatch(own -> own.covers(host, port)))
                .map(Secret::value);
    }

    private static String requireFitForAHeader(String value) {
        if (value.length() < MIN_VALUE_LENGTH || value.getBytes(UTF_8).length > MAX_VALUE_BYTES) {
            throw RametException.invalid(
                    "a secret's value has from " + MIN_VALUE_LENGTH + " to " + MAX_VALUE_BYTES + " bytes");
        }
        if (value.chars().anyMatch(Character::isISOControl) || !value.equals(value.strip())) {
            throw RametException.invalid(
                    "a secret's value goes into a header, so it is one line, with no control character and no space at its ends");
        }
        return value;
    }

    @Override
    public SecretInfo get(String name) {
        return find(name)
                .map(Secret::info)
                .orElseThrow(() -> RametException.notFound(
                        "there is no secret \"" + name + "\"; \"ramet secret create\" makes one"));
    }

    private Optional<Secret> find(String name) {
        return all().stream()
                .filter(secret -> secret.info().name().equals(name))
                .findFirst();
    }

    private Stream<Secret> allBut(String name) {
        return all().stream().filter(secret -> !secret.info().name().equals(name));
    }

    private synchronized List<Secret> all() {
        if (secrets == null) {
            secrets = Files.exists(file) ? FORMAT.read(file).secrets() : List.of();
        }
        return secrets;
    }

    private void write(Stream<Secret> next) {
        List<Secret> sorted = next.sorted(
                        Comparator.comparing(secret -> secret.info().name()))
                .toList();
        FORMAT.write(file, new Stored(sorted));
        secrets = sorted;
    }
}
