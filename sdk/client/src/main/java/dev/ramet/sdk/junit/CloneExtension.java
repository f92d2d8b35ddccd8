package dev.ramet.sdk.junit;

import static java.util.Objects.requireNonNull;

import dev.ramet.sdk.Clone;
import dev.ramet.sdk.ClonePool;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterAllCallback;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeAllCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Behind {@link FreshClone}. Each class has a pool for as long as its tests run. */
final class CloneExtension
        implements BeforeAllCallback, BeforeEachCallback, AfterEachCallback, AfterAllCallback, ParameterResolver {
    private static final ExtensionContext.Namespace STORE = ExtensionContext.Namespace.create(CloneExtension.class);

    /** A nested class finds the pool of the class around it. */
    @Override
    public void beforeAll(ExtensionContext context) {
        Fixture fixture = Fixture.of(context.getRequiredTestClass());
        if (context.getStore(STORE).get(fixture) == null) {
            context.getStore(STORE).put(fixture, fixture.openPool());
        }
    }

    @Override
    public void beforeEach(ExtensionContext context) {
        context.getStore(STORE).put(Clone.class, pool(context).take());
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Optional.ofNullable(context.getStore(STORE).remove(Clone.class, Clone.class))
                .ifPresent(used -> pool(context).discard(used));
    }

    @Override
    public void afterAll(ExtensionContext context) {
        Optional.ofNullable(context.getStore(STORE).remove(Fixture.of(context.getRequiredTestClass()), ClonePool.class))
                .ifPresent(ClonePool::close);
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        return Fixture.canGive(parameter.getParameter().getType());
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Clone clone = context.getStore(STORE).get(Clone.class, Clone.class);
        if (clone == null) {
            throw new ParameterResolutionException(
                    "a clone belongs to one test; take it in the test, or in a @BeforeEach or @AfterEach method");
        }
        return Fixture.give(parameter.getParameter().getType(), clone);
    }

    private static ClonePool pool(ExtensionContext context) {
        return requireNonNull(context.getStore(STORE).get(Fixture.of(context.getRequiredTestClass()), ClonePool.class));
    }
}
