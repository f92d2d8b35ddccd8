package dev.ramet.core.internal.network;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.VmAddress;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.support.Folders;
import dev.ramet.support.PassedOver;
import dev.ramet.support.Undo;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;

/** The named networks' folders. Each holds a record, and in {@code members} the leases of the VMs that run on it. */
@Component(service = NetworkStore.class)
public final class NetworkStore {

    private static final Pattern NAME = Pattern.compile("[a-zA-Z0-9][a-zA-Z0-9_.-]{0,62}");
    private static final String RECORD = "network.json";
    private static final String MEMBER_NAMES = "names";

    private final Path root;

    /** Fixed addresses by VM, which are assigned to no other even while that VM is stopped. */
    private final Map<String, List<NetworkSpec.Join>> promised = new ConcurrentHashMap<>();

    @Activate
    public NetworkStore(@Reference Home home) throws IOException {
        root = home.state().resolve("networks");
        // A crash while a network is created or removed leaves its folder without a record.
        for (Path folder : Folders.list(root)) {
            if (Files.isDirectory(folder) && Files.notExists(folder.resolve(RECORD))) {
                Folders.delete(folder);
            }
        }
    }

    public boolean exists(String name) {
        return NAME.matcher(name).matches() && Files.exists(root.resolve(name).resolve(RECORD));
    }

    public NamedNetwork get(String name) {
        if (!exists(name)) {
            throw RametException.notFound(
                    "there is no network \"%1$s\"; \"ramet network create %1$s\" makes it".formatted(name));
        }
        return NamedNetwork.FORMAT.read(root.resolve(name).resolve(RECORD));
    }

    public List<NamedNetwork> list() {
        List<NamedNetwork> networks = new ArrayList<>();
        for (Path folder : entries(root)) {
            String name = String.valueOf(folder.getFileName());
            if (exists(name)) {
                PassedOver.read(folder, "run \"ramet network rm " + name + "\"", () -> get(name))
                        .ifPresent(networks::add);
            }
        }
        return networks;
    }

    public void add(NamedNetwork network) {
        String name = network.name();
        if (!NAME.matcher(name).matches()) {
            throw RametException.invalid(
                    "\"" + name
                            + "\" is not a network's name: use up to 63 letters, digits, '_', '.' and '-', starting with a letter or digit");
        }
        if (exists(name)) {
            throw RametException.conflict("the network " + name + " exists already");
        }
        try (Undo undo = new Undo()) {
            undo.add(() -> Folders.delete(root.resolve(name)));
            Files.createDirectories(members(name));
            NamedNetwork.FORMAT.write(root.resolve(name).resolve(RECORD), network);
            undo.keep();
        } catch (IOException e) {
            throw RametException.cannot("create the network " + name, e);
        }
    }

    public synchronized void setLabels(String name, Map<String, String> labels) {
        NamedNetwork old = get(name);
        if (!old.labels().equals(labels)) {
            NamedNetwork.FORMAT.write(root.resolve(name).resolve(RECORD), old.withLabels(labels));
        }
    }

    /** A VM that has left a network keeps its lease until it stops, so leases of the {@code departed} folders do not count. */
    public synchronized void delete(String name, Set<Path> departed) {
        if (entries(members(name)).stream()
                .flatMap(lease -> Holdings.holderOf(lease).stream())
                .anyMatch(holder -> !departed.contains(holder))) {
            throw RametException.conflict("a pool's VMs are on the network " + name
                    + "; \"ramet pool ls\" lists the pools, and \"ramet pool set TAG 0\" ends one");
        }
        try {
            Files.deleteIfExists(root.resolve(name).resolve(RECORD));
            Folders.delete(root.resolve(name));
        } catch (IOException e) {
            throw RametException.cannot("remove the network " + name, e);
        }
    }

    Path members(String network) {
        return root.resolve(network).resolve("members");
    }

    public void promise(String vmId, List<NetworkSpec.Join> joins) {
        promised.put(vmId, joins);
    }

    public void forget(String vmId) {
        promised.remove(vmId);
    }

    /** Where any address will do, the VM's earlier one is tried first. */
    synchronized GuestInterface join(NetworkSpec.Join join, List<VmAddress> earlier, Holdings holdings) {
        NamedNetwork network = get(join.network());
        Subnet fixed = join.address();
        Set<NetworkSpec.Join> spokenFor =
                promised.values().stream().flatMap(List::stream).collect(Collectors.toSet());
        Stream<Subnet> candidates = fixed != null
                ? Stream.of(fixed)
                : Stream.concat(
                                earlier.stream()
                                        .filter(old -> old.network().equals(network.name()))
                                        .map(old -> Subnet.parse(old.address()))
                                        // The network may have been made again since.
                                        .filter(network.subnet()::contains),
                                network.addresses())
                        .filter(address -> !spokenFor.contains(new NetworkSpec.Join(network.name(), address)));
        return candidates
                .filter(address -> holdings.take(lease(network.name(), address)))
                .findFirst()
                .map(network::nic)
                .orElseThrow(() -> fixed != null
                        ? taken(join)
                        : RametException.exhausted("the network " + network.name() + " has no free address in "
                                + network.subnet() + "; remove a VM from it, or create one with a larger --subnet"));
    }

    /** Lets the other members resolve these names to the VM in this folder. */
    public static void announce(Path folder, List<String> names) {
        try {
            Folders.replace(
                    folder.resolve(MEMBER_NAMES),
                    ("\n" + String.join("\n", names) + "\n")
                            .toLowerCase(Locale.ROOT)
                            .getBytes(UTF_8),
                    false);
        } catch (IOException e) {
            throw RametException.cannot("give the VM its names on the network", e);
        }
    }

    boolean isLeasedTo(Path folder, String network, String address) {
        return Holdings.holderOf(members(network).resolve(address))
                .filter(folder::equals)
                .isPresent();
    }

    private Path lease(String network, Subnet address) {
        return members(network).resolve(address.address());
    }

    private static RametException taken(NetworkSpec.Join join) {
        return RametException.conflict("another VM has the address " + join.address() + " on the network "
                + join.network() + "; choose another, or leave it out to be given one");
    }

    private static List<Path> entries(Path folder) {
        try {
            return Folders.list(folder);
        } catch (IOException e) {
            throw RametException.cannot("list the networks", e);
        }
    }
}
