package dev.ramet.core.internal.network;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.hypervisor.Cards;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.network.Subnet;
import dev.ramet.api.network.VmInterface;
import dev.ramet.core.internal.folder.Holdings;
import dev.ramet.core.internal.keeper.Keeper;
import dev.ramet.core.internal.link.Agent;
import dev.ramet.core.internal.link.GuestCommand;
import dev.ramet.core.internal.model.Boot;
import dev.ramet.core.internal.model.GuestInterface;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmRecord;
import dev.ramet.linux.UnixSockets;
import dev.ramet.support.Folders;
import dev.ramet.support.RawText;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Changes the networks of a VM that runs. The guest keeps each address that it has had until it stops: leaving a network only ends
 * that network's switch, and takes the VM's names off it.
 */
public record RunningRouter(Home home, NetworkStore store, VmCell cell, Keeper keeper) {
    /** As {@code native/gate/dns.c} reads it. */
    static final String LOOKUPS_FILE = "lookups";

    private static final String RULES_FILE = "rewired.nft";
    private static final String POLICY_FILE = "policy.nft";

    public void join(NetworkSpec.Join join, Agent agent) {
        List<VmInterface> before = cell.record().boot().interfaces();
        requireRouter();
        NamedNetwork network = store.get(join.network());
        if (!network.internal() && builtIn().noneMatch(this::leadsOut)) {
            throw RametException.conflict(
                    "the VM %s was started with no way out, which it cannot gain while it runs; stop it first"
                            .formatted(cell.record().name()));
        }
        int index = before.stream()
                .map(nic -> requireNonNullElse(nic.network(), ""))
                .toList()
                .indexOf(join.network());
        if (index < 0) {
            add(join, network, agent);
            index = before.size();
        }
        VmInterface nic = cell.record().boot().interfaces().get(index);
        if (join.address() != null && !join.address().address().equals(nic.address())) {
            throw RametException.conflict("the VM %s keeps the address %s on %s until it stops"
                    .formatted(cell.record().name(), nic.address(), join.network()));
        }
        if (!store.isLeasedTo(cell.folder(), join.network(), nic.address())) {
            throw RametException.conflict("the VM %s keeps its address on an earlier network named %s until it stops"
                    .formatted(cell.record().name(), join.network()));
        }
        int carrier = index < builtIn().count() ? index : 0;
        keeper.startHelper(
                cell.folder(),
                Router.gate(
                                home,
                                List.of(
                                        "late-switch",
                                        Cards.tap(carrier),
                                        store.members(join.network()).toString(),
                                        nic.address(),
                                        Router.switchSocket(join.network()),
                                        before.get(carrier).address()))
                        .command());
    }

    /** Null stands for the interface that is on no named network, which has no switch. */
    public void leave(@Nullable String network) {
        requireRouter();
        try {
            if (network != null) {
                UnixSockets.send(cell.folder().resolve(Router.switchSocket(network)), new byte[1]);
            }
        } catch (IOException e) {
            throw RametException.cannot("reach the switch of " + cell.record().name(), e);
        }
    }

    /** Makes its lookups, and its way out, those of the networks that it is on now. */
    public void followSpec() {
        VmRecord vm = cell.record();
        List<VmInterface> connected = vm.connectedInterfaces();
        NetworkSpec spec = vm.resolved().network();
        String lookups = Stream.concat(
                        spec.joins().stream().map(join -> "members " + store.members(join.network())),
                        spec.resolver().links().entrySet().stream()
                                .map(link -> String.join(" ", Router.linkWords(link.getKey(), link.getValue()))))
                .collect(Collectors.joining("\n"));
        String names = connected.isEmpty()
                ? ""
                : "ip daddr %s udp dport 53 accept"
                        .formatted(vm.boot().interfaces().getFirst().gateway());
        boolean cutOff =
                builtIn().anyMatch(this::leadsOut) ? connected.stream().noneMatch(this::leadsOut) : connected.isEmpty();
        try {
            Folders.replace(cell.folder().resolve(LOOKUPS_FILE), RawText.encode(lookups), false);
            Files.writeString(
                    cell.folder().resolve(RULES_FILE), """
                    table inet rewired
                    delete table inet rewired
                    table inet rewired {
                      chain arriving {
                        type filter hook prerouting priority -310
                        %s
                        %s
                      }
                    }
                    """.formatted(names, cutOff ? "iifname \"guest*\" drop" : ""));
        } catch (IOException e) {
            throw RametException.cannot("write the network's rules", e);
        }
        keeper.startHelper(cell.folder(), List.of(Router.NFT.path().toString(), "-f", RULES_FILE));
    }

    /** Replaces the rules of the egress policy by those of the VM's record. */
    public void followPolicy() {
        try {
            Files.writeString(
                    cell.folder().resolve(POLICY_FILE),
                    new PolicyRules(cell.record().resolved().network()).replacement());
        } catch (IOException e) {
            throw RametException.cannot("write the network's rules", e);
        }
        keeper.startHelper(cell.folder(), List.of(Router.NFT.path().toString(), "-f", POLICY_FILE));
    }

    public void requireChangeablePolicy() {
        Path rules = cell.folder().resolve(Router.RULES_FILE);
        try {
            if (!Files.exists(rules) || !Files.readString(rules).contains(PolicyRules.SIGNATURE)) {
                throw RametException.conflict(
                        "the VM " + cell.record().name()
                                + " was started with no router, or by an earlier release, so its policy changes only while it is stopped");
            }
        } catch (IOException e) {
            throw RametException.cannot("read the network's rules", e);
        }
    }

    private void add(NetworkSpec.Join join, NamedNetwork network, Agent agent) {
        VmRecord vm = cell.record();
        if (vm.boot().interfaces().stream()
                .anyMatch(nic ->
                        network.subnet().overlaps(Subnet.parse(nic.address()).withLength(nic.prefixLength())))) {
            throw RametException.conflict(
                    "the subnet of %s overlaps one that %s has until it stops".formatted(network.name(), vm.name()));
        }
        GuestInterface added = store.join(join, List.of(), Holdings.resume(cell.folder()));
        GuestCommand.finish(
                agent.execUnfrozen(List.of(
                        "ip",
                        "address",
                        "add",
                        added.address() + "/" + added.subnet().prefixLength(),
                        "dev",
                        "eth0")),
                "the new address",
                agent.timeout());
        cell.intend(record -> record.withBoot(record.boot().carrying(added)), false);
    }

    private void requireRouter() {
        if (builtIn().findAny().isEmpty() || !Files.exists(cell.folder().resolve(Router.RULES_FILE))) {
            throw RametException.conflict("the VM " + cell.record().name()
                    + " was started with no router, so its networks change only while it is stopped");
        }
    }

    /** The machine's own. */
    private Stream<VmInterface> builtIn() {
        Boot boot = cell.record().boot();
        return boot.interfaces().stream().limit(boot.interfaces().size() - boot.carriedInterfaces());
    }

    private boolean leadsOut(VmInterface nic) {
        String network = nic.network();
        return network == null || !store.exists(network) || !store.get(network).internal();
    }
}
