package dev.ramet.sdk.junit;

import dev.ramet.sdk.Clone;
import dev.ramet.sdk.ClonePool;
import dev.ramet.sdk.Ramet;
import dev.ramet.sdk.Template;
import java.lang.annotation.Annotation;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.ExtensionConfigurationException;
import org.junit.platform.commons.support.AnnotationSupport;
import org.junit.platform.commons.support.HierarchyTraversalMode;

/** What a test class declares. */
record Fixture(Class<?> owner, FreshClone declared) {
    /** A nested class has that of the class around it. */
    static Fixture of(Class<?> test) {
        for (Class<?> type = test; type != null; type = type.getEnclosingClass()) {
            FreshClone declared = type.getAnnotation(FreshClone.class);
            if (declared != null) {
                return new Fixture(type, declared);
            }
        }
        throw new ExtensionConfigurationException(
                test.getName() + " needs @FreshClone on itself or a class that it extends");
    }

    ClonePool openPool() {
        List<Method> setUp = methods(SetUp.class);
        List<Method> warm = methods(Warm.class);
        Class<?> namesake = owner;
        while (namesake.getDeclaredAnnotation(FreshClone.class) == null
                && setUp.stream().map(Method::getDeclaringClass).noneMatch(namesake::equals)) {
            namesake = namesake.getSuperclass();
        }
        Template template = template()
                .withInputs(Stream.of(declared.inputs())
                        .map(input -> Path.of(filled(input)))
                        .toList())
                .withVersion(SetUpCode.describe(
                        setUp.stream().map(Method::getDeclaringClass).distinct().toList()));
        return Ramet.find()
                .prepare(namesake.getName(), template, clone -> invoke(setUp, clone))
                .pool(declared.ready(), clone -> invoke(warm, clone));
    }

    static boolean canGive(Class<?> type) {
        return type == Clone.class || type == InetSocketAddress.class;
    }

    static Object give(Class<?> type, Clone clone) {
        return type == Clone.class ? clone : clone.address();
    }

    private Template template() {
        if (declared.image().isEmpty() == declared.compose().isEmpty()) {
            throw new ExtensionConfigurationException("@FreshClone takes either image or compose");
        }
        Template template = declared.image().isEmpty()
                ? Template.compose(Path.of(filled(declared.compose())))
                : Template.image(filled(declared.image()));
        template = declared.ports().length == 0 ? template : template.withPorts(declared.ports());
        template = declared.environment().length == 0 ? template : template.withEnvironment(declared.environment());
        template = declared.command().length == 0 ? template : template.withCommand(declared.command());
        template = declared.healthCheck().isEmpty() ? template : template.withHealthCheck(declared.healthCheck());
        return declared.memory().isEmpty() ? template : template.withMemory(declared.memory());
    }

    private List<Method> methods(Class<? extends Annotation> kind) {
        List<Method> methods = AnnotationSupport.findAnnotatedMethods(owner, kind, HierarchyTraversalMode.TOP_DOWN);
        for (Method method : methods) {
            if (!Modifier.isStatic(method.getModifiers())
                    || !Stream.of(method.getParameterTypes()).allMatch(Fixture::canGive)) {
                throw new ExtensionConfigurationException("@" + kind.getSimpleName() + " " + method.getName()
                        + " must be static, and take only a Clone or an InetSocketAddress");
            }
            method.setAccessible(true);
        }
        return methods;
    }

    private static void invoke(List<Method> methods, Clone clone) {
        for (Method method : methods) {
            try {
                method.invoke(
                        null,
                        Stream.of(method.getParameterTypes())
                                .map(type -> give(type, clone))
                                .toArray());
            } catch (InvocationTargetException e) {
                throw new IllegalStateException(method.getName() + " failed: " + e.getCause(), e.getCause());
            } catch (IllegalAccessException e) {
                throw new ExtensionConfigurationException("cannot call " + method.getName(), e);
            }
        }
    }

    private static String filled(String text) {
        return Pattern.compile("\\$\\{([^}]+)}")
                .matcher(text)
                .replaceAll(name -> Matcher.quoteReplacement(Optional.ofNullable(System.getProperty(name.group(1)))
                        .orElseThrow(() -> new ExtensionConfigurationException(
                                "@FreshClone needs the system property " + name.group(1)))));
    }
}
