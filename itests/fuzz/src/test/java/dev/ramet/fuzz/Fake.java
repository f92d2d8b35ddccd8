package dev.ramet.fuzz;

import java.lang.reflect.Proxy;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;

/** Makes the few methods of a wide interface through which a parser gets its input. Any other method is a fault. */
public final class Fake {
    private Fake() {}

    /** The answers say, by a method's name, what it returns for its arguments. */
    public static <T> T of(Class<T> type, Map<String, Function<Object[], Object>> answers) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (_, method, arguments) -> Objects.requireNonNull(answers.get(method.getName()), method::toString)
                        .apply(arguments)));
    }
}
