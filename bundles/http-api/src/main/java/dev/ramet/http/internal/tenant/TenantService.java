package dev.ramet.http.internal.tenant;

import static java.util.Objects.requireNonNullElse;

import dev.ramet.api.Home;
import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.service.Volumes;
import dev.ramet.api.snapshot.Snapshots;
import dev.ramet.api.vm.Vm;
import dev.ramet.api.vm.VmInfo;
import dev.ramet.support.service.Fleet;
import dev.ramet.support.service.Tenant;
import dev.ramet.support.service.Tenants;
import dev.ramet.support.service.TokenInfo;
import dev.ramet.support.service.TokenSpec;
import java.lang.System.Logger;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Deactivate;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;

/** Knows the tokens, and holds their VMs to the quota of disk whether or not any request comes. */
@Component(immediate = true)
public final class TenantService implements Tenants {
    private static final Logger LOG = System.getLogger(TenantService.class.getName());
    private static final Duration BETWEEN_DISK_CHECKS = Duration.ofSeconds(2);
    /** E2B's clients take no key without it. Limited tokens have it from the start, so that one secret serves every client. */
    private static final String PREFIX = "e2b_";

    private final Owner owner;
    private final Volumes volumes;
    private final OwnerToken ownersToken;
    private final TokenStore store;
    private final Map<String, LimitedTenant> limited = new ConcurrentHashMap<>();
    private final Thread diskWatch;

    @Reference(cardinality = ReferenceCardinality.OPTIONAL)
    private volatile @Nullable Fleet fleet;

    @Activate
    public TenantService(
            @Reference Vms vms, @Reference Snapshots snapshots, @Reference Volumes volumes, @Reference Home home) {
        this.volumes = volumes;
        owner = new Owner(vms, snapshots, () -> true);
        ownersToken = new OwnerToken(home.state().resolve("web.token"));
        store = new TokenStore(home.state().resolve("tokens.json"));
        // A crash has cut their requests short. Nobody knows of them, and they may not have their terms yet.
        forEach(
                vms.list().stream().filter(vm -> vm.spec().labels().containsKey(Labels.TENANT) && isUnstartedRun(vm)),
                vm -> vm.forceRemove(Duration.ZERO, true));
        diskWatch = Thread.ofVirtual().name("tokens' disks").start(this::watchDisks);
    }

    @Deactivate
    void close() {
        diskWatch.interrupt();
    }

    @Override
    public Tenant owner() {
        return owner;
    }

    @Override
    public String ownersSecret() {
        return ownersToken.obtain();
    }

    @Override
    public Optional<Tenant> bearerOf(String shown) {
        String secret = shown.startsWith(PREFIX) ? shown.substring(PREFIX.length()) : shown;
        return ownersToken.is(secret)
                ? Optional.of(new Owner(owner.allVms(), owner.allSnapshots(), () -> ownersToken.is(secret)))
                : store.withSecret(secret).map(this::tenantOf);
    }

    @Override
    public Optional<Tenant> withId(String id) {
        return id.equals(Owner.ID) ? Optional.of(owner) : store.withId(id).map(this::tenantOf);
    }

    @Override
    public String create(TokenSpec spec) {
        return PREFIX + store.add(spec);
    }

    @Override
    public List<TokenInfo> list() {
        return store.all().stream().map(token -> tenantOf(token).info()).toList();
    }

    @Override
    public Optional<TokenInfo> infoOf(Tenant tenant) {
        return tenant instanceof LimitedTenant own ? Optional.of(own.info()) : Optional.empty();
    }

    @Override
    public TokenInfo.Used usedHere(String id, boolean measure) {
        return store.withId(id).map(token -> tenantOf(token).usedHere(measure)).orElse(TokenInfo.Used.NOTHING);
    }

    @Override
    public void revoke(String name, boolean removeItsOwn) {
        LimitedTenant tenant = tenantOf(store.remove(name));
        limited.remove(tenant.id());
        if (removeItsOwn) {
            forEach(tenant.vms().stream(), vm -> vm.forceRemove(Duration.ZERO, true));
            tenant.snapshots().forEach(snapshot -> owner.removeSnapshot(snapshot.name(), true));
        } else {
            pauseAllOf(tenant);
        }
    }

    /** Core itself clears up after a clone. */
    private static boolean isUnstartedRun(Vm vm) {
        return vm.info().snapshot() == null
                && vm.info().started() == null
                && vm.lastExit().isEmpty();
    }

    private LimitedTenant tenantOf(TokenStore.Token token) {
        return limited.computeIfAbsent(
                token.id(),
                _ -> new LimitedTenant(token, store, owner, volumes, () -> requireNonNullElse(fleet, Fleet.ALONE)));
    }

    private void watchDisks() {
        try {
            while (true) {
                Thread.sleep(BETWEEN_DISK_CHECKS);
                forEach(Stream.of(store), _ -> store.refresh().forEach(this::forget));
                forEach(
                        owner.vms().stream()
                                .map(vm -> vm.spec().labels().getOrDefault(Labels.TENANT, Owner.ID))
                                .filter(id -> !id.equals(Owner.ID))
                                .distinct(),
                        id -> store.withId(id)
                                .map(this::tenantOf)
                                .filter(LimitedTenant::isOverDisk)
                                .ifPresent(TenantService::pauseAllOf));
            }
        } catch (InterruptedException e) {
            // The bundle is stopping.
        }
    }

    private void forget(TokenStore.Token gone) {
        pauseAllOf(tenantOf(gone));
        limited.remove(gone.id());
    }

    private static void pauseAllOf(Tenant tenant) {
        forEach(tenant.vms().stream().filter(vm -> vm.info().status() == VmInfo.Status.RUNNING), Vm::pause);
    }

    /** One that has just ended or gone must not keep the others from their turn. */
    private static <T> void forEach(Stream<T> subjects, Consumer<T> action) {
        subjects.forEach(subject -> {
            try {
                action.accept(subject);
            } catch (RametException e) {
                LOG.log(Level.WARNING, "cannot hold a token's VM to its limits: " + e.getMessage());
            }
        });
    }
}
