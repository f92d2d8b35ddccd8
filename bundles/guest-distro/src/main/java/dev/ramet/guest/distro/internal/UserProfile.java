package dev.ramet.guest.distro.internal;

import dev.ramet.api.Architecture;
import dev.ramet.api.Availability;
import dev.ramet.api.Home;
import dev.ramet.api.Progress;
import dev.ramet.api.guest.Guest;
import dev.ramet.api.guest.GuestProfile;
import dev.ramet.support.GuestKit;
import java.util.Map;
import org.osgi.framework.Constants;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.annotations.ConfigurationPolicy;
import org.osgi.service.component.annotations.Reference;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** A guest profile that a table {@code [profile.NAME]} of the settings defines. Each table has an instance. */
@Component(configurationPid = "ramet.profile", configurationPolicy = ConfigurationPolicy.REQUIRE)
@Designate(ocd = UserProfile.Settings.class, factory = true)
public final class UserProfile implements GuestProfile {
    @ObjectClassDefinition(name = "A guest profile of your own")
    public @interface Settings {
        @AttributeDefinition(
                required = false,
                description = "A kernel to boot. With none of kernel, source and fragment, it is Ramet's.")
        String kernel() default "";

        @AttributeDefinition(required = false, description = "The folder of that kernel's modules.")
        String modules() default "";

        @AttributeDefinition(required = false, description = "A tar archive of Linux to build instead of Debian's.")
        String source() default "";

        @AttributeDefinition(
                required = false,
                description = "A file of kernel options, which go over those of the profile minimal.")
        String fragment() default "";

        @AttributeDefinition(required = false, description = "Kernel arguments to add after Ramet's own.")
        String[] boot_arguments() default {};
    }

    private final String name;
    private final Settings settings;
    private final GuestMaker maker;

    @Activate
    public UserProfile(@Reference Home home, Settings settings, Map<String, Object> properties) {
        String pid = String.valueOf(properties.get(Constants.SERVICE_PID));
        name = pid.substring(pid.indexOf('~') + 1);
        this.settings = settings;
        maker = new GuestMaker(new GuestKit(home, Architecture.HOST), name);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public Availability availability() {
        return isGiven() && isBuilt()
                ? new Availability.Unavailable(
                        "[%s] names a kernel that is built already, and also how to build one".formatted(table()),
                        "keep either kernel and modules, or source and fragment")
                : maker.availability(choice());
    }

    @Override
    public boolean isQuickToPrepare() {
        return maker.isQuickToPrepare(choice());
    }

    @Override
    public Guest prepare(Progress progress) {
        return maker.prepare(choice(), progress);
    }

    private GuestMaker.Choice choice() {
        KernelSource source = isGiven()
                ? new ConfiguredKernel(table(), maker.path(settings.kernel()), maker.path(settings.modules()))
                : isBuilt()
                        ? new BuiltKernel(
                                maker, table(), maker.path(settings.source()), maker.path(settings.fragment()))
                        : new DebianKernel(maker.kit());
        return maker.choice(source, settings.boot_arguments());
    }

    private boolean isGiven() {
        return !(settings.kernel() + settings.modules()).isBlank();
    }

    private boolean isBuilt() {
        return !(settings.source() + settings.fragment()).isBlank();
    }

    private String table() {
        return "profile." + name;
    }
}
