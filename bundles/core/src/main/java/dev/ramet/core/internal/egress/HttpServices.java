package dev.ramet.core.internal.egress;

import dev.ramet.support.LazyReferences;
import dev.ramet.support.service.PlainHttp;
import dev.ramet.support.service.SecretProxy;
import org.osgi.framework.ServiceReference;
import org.osgi.service.component.ComponentContext;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.component.annotations.ReferenceCardinality;
import org.osgi.service.component.annotations.ReferencePolicy;

/** The services of the bundle that reads HTTP. Each is activated by its first use, and core works without them. */
@Component(
        service = HttpServices.class,
        reference = {
            @Reference(
                    name = "PlainHttp",
                    service = PlainHttp.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC),
            @Reference(
                    name = "SecretProxy",
                    service = SecretProxy.class,
                    bind = "changed",
                    unbind = "changed",
                    cardinality = ReferenceCardinality.OPTIONAL,
                    policy = ReferencePolicy.DYNAMIC)
        })
public final class HttpServices {
    private static final String BUNDLE = "egress.proxy";

    private final LazyReferences references;

    @Activate
    public HttpServices(ComponentContext context) {
        references = new LazyReferences(context::locateService);
    }

    void changed(ServiceReference<?> service) {
        references.changed();
    }

    PlainHttp plain() {
        return references.await(PlainHttp.class, BUNDLE);
    }

    SecretProxy proxy() {
        return references.await(SecretProxy.class, BUNDLE);
    }
}
