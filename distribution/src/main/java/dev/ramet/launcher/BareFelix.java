package dev.ramet.launcher;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.Map;
import java.util.regex.Pattern;
import org.osgi.framework.BundleContext;
import org.osgi.framework.BundleException;
import org.osgi.framework.Constants;
import org.osgi.framework.InvalidSyntaxException;
import org.osgi.framework.launch.Framework;

/** The benchmark's baseline: Felix with Gogo and Declarative Services alone, which runs one command and exits at once. */
public final class BareFelix {
    private static final Pattern BUNDLES = Pattern.compile(
            "(org\\.apache\\.felix\\.(scr|gogo\\.runtime|gogo\\.command)|org\\.osgi\\.(service\\.component|util\\.\\w+))-.*");

    private BareFelix() {}

    /** Takes the folder of Ramet's bundles, and an empty one for Felix. */
    public static void main(String[] arguments) throws IOException, BundleException, ReflectiveOperationException {
        Framework framework = Launcher.newFramework(Map.of(Constants.FRAMEWORK_STORAGE, arguments[1]));
        framework.start();
        BundleContext context = framework.getBundleContext();
        Launcher.startBundles(context, Path.of(arguments[0]), BUNDLES.asMatchPredicate());
        System.out.println(execute(context, "lb"));
        Runtime.getRuntime().halt(0);
    }

    /** By reflection, since Gogo's classes are a bundle's. */
    private static Object execute(BundleContext context, String command) throws ReflectiveOperationException {
        try {
            Object gogo = context.getService(
                    context.getAllServiceReferences("org.apache.felix.service.command.CommandProcessor", null)[0]);
            Object session = gogo.getClass()
                    .getMethod("createSession", InputStream.class, OutputStream.class, OutputStream.class)
                    .invoke(gogo, InputStream.nullInputStream(), System.out, System.err);
            return session.getClass().getMethod("execute", CharSequence.class).invoke(session, command);
        } catch (InvalidSyntaxException e) {
            throw new IllegalStateException("there is no filter", e);
        }
    }
}
