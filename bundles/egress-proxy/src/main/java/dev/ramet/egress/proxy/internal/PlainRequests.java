package dev.ramet.egress.proxy.internal;

import dev.ramet.api.vm.KeptCommands.Reader;
import dev.ramet.support.service.PlainHttp;
import java.util.function.Predicate;
import org.osgi.service.component.annotations.Component;

/** Makes the readers of plain HTTP. They need Jetty's parser alone, and no server. */
@Component
public final class PlainRequests implements PlainHttp {
    @Override
    public Reader read(Predicate<String> mayAsk) {
        return new RequestReader(mayAsk);
    }
}
