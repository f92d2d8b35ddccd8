package dev.ramet.itests.guest;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.RametException;
import dev.ramet.api.service.Vms;
import dev.ramet.api.vm.Attachment;
import dev.ramet.api.vm.Output;
import dev.ramet.api.vm.OutputReader;
import dev.ramet.api.vm.ProcessSpec;
import dev.ramet.api.vm.Vm;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.lang.reflect.InvocationTargetException;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.Callable;
import org.osgi.framework.BundleActivator;
import org.osgi.framework.BundleContext;
import org.osgi.framework.FrameworkUtil;

/** A bundle that calls the Java API inside a real daemon, where there is no JUnit. Its Gogo command is {@code scenario}. */
public final class Scenarios implements BundleActivator {
    /** Something that is to be refused. */
    interface Call {
        void run() throws Exception;
    }

    @Override
    public void start(BundleContext context) {
        context.registerService(
                Object.class,
                this,
                FrameworkUtil.asDictionary(Map.of("osgi.command.scope", "test", "osgi.command.function", "scenario")));
    }

    @Override
    public void stop(BundleContext context) {}

    /** Runs a static method of a class in this package on that VM. Returns "passed", or the failure. */
    public String scenario(String type, String method, String vm) throws ReflectiveOperationException {
        BundleContext context = FrameworkUtil.getBundle(Scenarios.class).getBundleContext();
        Vms vms = context.getService(context.getServiceReference(Vms.class));
        try {
            Class.forName(Scenarios.class.getPackageName() + "." + type)
                    .getMethod(method, Vm.class)
                    .invoke(null, vms.get(vm));
            return "passed";
        } catch (InvocationTargetException e) {
            StringWriter trace = new StringWriter();
            Objects.requireNonNull(e.getCause()).printStackTrace(new PrintWriter(trace));
            return String.join("\n", trace.toString().lines().limit(12).toList());
        }
    }

    static void same(Object expected, Object actual) {
        if (!expected.equals(actual)) {
            throw new AssertionError("expected <" + expected + "> but got <" + actual + ">");
        }
    }

    static void refused(RametException.Kind kind, Call call) throws Exception {
        same(kind, fails(RametException.class, call).kind());
    }

    static <T extends Exception> T fails(Class<T> type, Call call) throws Exception {
        try {
            call.run();
        } catch (Exception e) {
            if (!type.isInstance(e)) {
                throw e;
            }
            return type.cast(e);
        }
        throw new AssertionError("it was not refused");
    }

    static void eventually(Callable<Boolean> condition) throws Exception {
        for (int tries = 0; !condition.call(); tries++) {
            same(true, tries < 1200);
            Thread.sleep(50);
        }
    }

    static ProcessSpec script(String text) {
        return ProcessSpec.of(List.of("sh", "-c", text));
    }

    /** What the script prints, which must succeed. */
    static String sh(Vm vm, String text) {
        try (Attachment run = vm.exec(script("set -e; " + text), Vm.Place.CONTAINER)) {
            String printed = rest(run).strip();
            same("0: " + printed, run.exitStatus() + ": " + printed);
            return printed;
        }
    }

    static String rest(OutputReader reader) {
        StringBuilder text = new StringBuilder();
        for (Optional<Output> output = reader.next(); output.isPresent(); output = reader.next()) {
            text.append(UTF_8.decode(output.get().bytes()));
        }
        return text.toString();
    }

    static String upTo(String mark, OutputReader reader) {
        StringBuilder text = new StringBuilder();
        while (text.indexOf(mark) < 0) {
            text.append(UTF_8.decode(reader.next()
                    .orElseThrow(() -> new AssertionError("no " + mark + " in " + text))
                    .bytes()));
        }
        return text.toString();
    }
}
