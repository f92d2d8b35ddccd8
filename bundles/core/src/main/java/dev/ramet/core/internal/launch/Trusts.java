package dev.ramet.core.internal.launch;

import dev.ramet.api.network.Authorities;
import dev.ramet.api.vm.VmSpec;
import dev.ramet.core.internal.link.Trust;
import dev.ramet.support.LazyReferences;
import dev.ramet.support.Pem;
import java.util.Optional;
import java.util.stream.Stream;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** Says what a spec's container is to trust. The authorities' bundle is activated by the first that names a host. */
@Component(
        service = Trusts.class,
        reference =
                @Reference(
                        name = "Authorities",
                        service = Authorities.class,
                        bind = "changed",
                        unbind = "changed",
                        cardinality = ReferenceCardinality.OPTIONAL,
                        policy = ReferencePolicy.DYNAMIC))
public final class Trusts {
    private final LazyReferences references;

    @Activate
    public Trusts(ComponentContext context) {
        references = new LazyReferences(context::locateService);
    }

    void changed(ServiceReference<?> service) {
        references.changed();
    }

    /** For a resolved spec. Empty if it adds nothing to what its image trusts. */
    public Optional<Trust> of(VmSpec vm) {
        if (!vm.security().addsTrust()) {
            return Optional.empty();
        }
        return Optional.of(new Trust(
                Stream.concat(
                                vm.security().authorities().stream().map(this::certificateFor),
                                vm.security().certificates().stream())
                        .toList(),
                vm.workload().process()));
    }

    private String certificateFor(String host) {
        return Pem.of(references.await(Authorities.class, "authority").certificate(host));
    }
}
