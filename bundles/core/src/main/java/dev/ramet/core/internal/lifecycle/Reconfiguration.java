package dev.ramet.core.internal.lifecycle;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.Progress;
import dev.ramet.api.RametException;
import dev.ramet.api.network.Egress;
import dev.ramet.api.network.NetworkSpec;
import dev.ramet.api.service.Event;
import dev.ramet.api.vm.Quota;
import dev.ramet.api.vm.RestartPolicy;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.launch.Run;
import dev.ramet.core.internal.launch.VmNetworks;
import dev.ramet.core.internal.model.ResolvedSpec;
import dev.ramet.core.internal.model.VmCell;
import dev.ramet.core.internal.model.VmState;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Changes the few settings of a VM that need no new one. */
record Reconfiguration(VmCell cell, Lifecycle lifecycle, VmNetworks networks) {
    void update(Quota quota) {
        change(Event.Kind.UPDATE, "", run -> {
            VmSpec.Machine machine = spec().machine();
            if (quota.memoryBytes() > (long) machine.memoryMib() << 20 || quota.milliCpus() > machine.cpus() * 1000) {
                throw RametException.invalid(
                        "the VM %s has %d processors and %d MiB, which no limit can exceed; make a larger one"
                                .formatted(spec().name(), machine.cpus(), machine.memoryMib()));
            }
            if (cell.record().awaitsRestore()) {
                throw RametException.conflict(
                        "the limits of the clone " + spec().name() + " can be changed once it has started");
            }
            run.ifPresent(current -> current.agent().limit(quota));
            store(spec().withSecurity(spec().security()
                    .withQuota(quota.or(spec().security().quota()))));
        });
    }

    void setRestartPolicy(RestartPolicy policy) {
        lifecycle.exclusively(() -> {
            store(spec().withLifecycle(spec().lifecycle().withRestart(policy)));
            cell.announce(Event.Kind.UPDATE, "");
            return policy;
        });
    }

    void setEgress(Egress egress) {
        change(Event.Kind.UPDATE, "", run -> {
            ResolvedSpec changed = cell.record().resolved().withEgress(egress);
            String mode = changed.backends().network();
            networks.check(mode, changed.network(), List.of(), Progress.SILENT);
            lifecycle.dropSpare();
            if (run.isPresent()) {
                networks.changePolicy(cell, run.get().keeper(), egress, () -> store(changed.spec()));
            } else {
                store(changed.spec());
            }
        });
    }

    void annotate(Map<String, String> annotations) {
        cell.intend(
                vm -> vm.changeSpec(spec -> {
                    Map<String, String> all = new HashMap<>(spec.annotations());
                    all.putAll(annotations);
                    return spec.withAnnotations(all);
                }),
                false);
    }

    void connect(NetworkSpec.Join join, List<String> aliases, Map<String, String> links) {
        change(Event.Kind.CONNECT, join.network(), run -> {
            ResolvedSpec before = cell.record().resolved();
            // A clone's guest has its source's interfaces. So until it starts, the network takes the place of one that
            // it has inherited by that name, or that has gone, and else of the interface that is on none.
            boolean isClone = cell.record().awaitsRestore();
            Optional<String> replaced = before.network().joins().stream()
                    .map(NetworkSpec.Join::network)
                    .filter(name -> isClone && (name.equals(join.network()) || !networks.exists(name)))
                    .min(Comparator.comparing(name -> !name.equals(join.network())));
            if (replaced.isEmpty() && before.isOn(join.network())) {
                throw RametException.conflict(
                        "the VM " + spec().name() + " is already on the network " + join.network());
            }
            NetworkSpec had = replaced.map(before.network()::leaving).orElse(before.network());
            Map<String, String> allLinks = new HashMap<>(had.resolver().links());
            allLinks.putAll(links);

            NetworkSpec wanted = had.withJoins(inTheGuestsOrder(Stream.concat(had.joins().stream(), Stream.of(join))))
                    .withOwnCard(before.isOn(null) && (!isClone || replaced.isPresent()))
                    .withAliases(Stream.concat(
                                    had.aliases().stream(),
                                    aliases.stream().map(alias -> NetworkSpec.aliasOn(join.network(), alias)))
                            .distinct()
                            .toList())
                    .withResolver(had.resolver().withLinks(allLinks));
            String mode = before.backends().network();
            VmSpec changed = rewired(wanted, mode.equals(ResolvedSpec.NO_NETWORK) ? VmSpec.Backends.AUTO : mode);
            run.ifPresent(current -> networks.routerOf(cell, current.keeper()).join(join, current.agent()));
            apply(changed, run);
        });
    }

    void disconnect(@Nullable String network) {
        change(Event.Kind.DISCONNECT, requireNonNullElse(network, ""), run -> {
            ResolvedSpec before = cell.record().resolved();
            if (!before.isOn(network)) {
                throw RametException.conflict("the VM " + spec().name() + " is not connected to the network "
                        + requireNonNullElse(network, before.backends().network()));
            }
            NetworkSpec had = before.network();
            NetworkSpec wanted = network == null ? had.withOwnCard(false) : had.leaving(network);
            boolean ownCard = network != null && had.ownCard();
            VmSpec changed = withMode(
                    wanted,
                    wanted.joins().isEmpty() && !ownCard
                            ? ResolvedSpec.NO_NETWORK
                            : before.backends().network());
            requireRestorable(changed);
            run.ifPresent(current -> networks.routerOf(cell, current.keeper()).leave(network));
            apply(changed, run);
        });
    }

    private void change(Event.Kind kind, String detail, Consumer<Optional<Run>> work) {
        lifecycle.run();
        lifecycle.exclusively(() -> {
            lifecycle.requirePresent();
            if (cell.state() instanceof VmState.Paused) {
                throw RametException.conflict("the VM " + spec().name() + " is paused; unpause it first");
            }
            work.accept(cell.state() instanceof VmState.Running ? lifecycle.run() : Optional.empty());
            cell.announce(kind, detail);
            return kind;
        });
    }

    /** A network that it has left and joins again is on the interface that it was on. */
    private List<NetworkSpec.Join> inTheGuestsOrder(Stream<NetworkSpec.Join> joins) {
        List<String> order = cell.record().boot().interfaces().stream()
                .map(nic -> requireNonNullElse(nic.network(), ""))
                .toList();
        return joins.sorted(Comparator.comparingInt(
                        join -> order.contains(join.network()) ? order.indexOf(join.network()) : order.size()))
                .toList();
    }

    private VmSpec rewired(NetworkSpec wanted, String mode) {
        VmSpec changed = withMode(
                wanted,
                networks.check(mode, wanted, spec().ports(), Progress.SILENT).name());
        requireRestorable(changed);
        return changed;
    }

    private VmSpec withMode(NetworkSpec wanted, String mode) {
        ResolvedSpec resolved = cell.record().resolved();
        return resolved.withBackends(resolved.backends().withNetwork(mode))
                .spec()
                .withNetwork(wanted);
    }

    private void requireRestorable(VmSpec changed) {
        if (cell.record().awaitsRestore()
                && (changed.network().cardCount() != spec().network().cardCount()
                        || !changed.machine().equals(spec().machine()))) {
            throw RametException.conflict(
                    "the clone " + spec().name() + " has the interfaces of its source until it has started");
        }
    }

    private void apply(VmSpec changed, Optional<Run> run) {
        lifecycle.dropSpare();
        store(changed);
        networks.promise(cell.record());
        run.ifPresent(current -> {
            networks.announce(cell.record(), cell.folder());
            networks.routerOf(cell, current.keeper()).followSpec();
        });
    }

    /** Annotations do not wait for the VM's turn, and so may have changed since the spec was read. */
    private void store(VmSpec changed) {
        cell.intend(vm -> vm.changeSpec(now -> changed.withAnnotations(now.annotations())), true);
    }

    private VmSpec spec() {
        return cell.record().spec();
    }
}
