package dev.ramet.api.vm;

import dev.ramet.api.RametException;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The GPUs that a VM is to have.
 *
 * @param devices each a PCI address or {@link #ANY}
 * @param ready whether it gets the slots and the driver, so that its clones can have GPUs even if it has none
 * @param warm whether a snapshot may take the GPUs away for a moment, with their state parked in the guest
 */
public record GpuSpec(List<String> devices, boolean ready, boolean warm) {
    public static final String ANY = "auto";

    private static final Pattern ADDRESS = Pattern.compile("([0-9a-f]{4,8}:)?[0-9a-f]{2}:[01][0-9a-f]\\.[0-7]");

    public static final GpuSpec NONE = new GpuSpec(List.of(), false, false);

    public GpuSpec {
        devices = devices.stream()
                .map(device -> device.equalsIgnoreCase(ANY) ? ANY : address(device))
                .toList();
        ready |= warm || !devices.isEmpty();
        for (String device : devices) {
            if (!device.equals(ANY) && Collections.frequency(devices, device) > 1) {
                throw RametException.invalid("the GPU " + device + " is asked for twice");
            }
        }
    }

    /** As the kernel writes it: in lower case, and with its domain. */
    public static String address(String text) {
        Matcher parts = ADDRESS.matcher(text.strip().toLowerCase(Locale.ROOT));
        if (!parts.matches()) {
            throw RametException.invalid("\"" + text + "\" is not a PCI address, such as 0000:01:00.0");
        }
        return (parts.group(1) == null ? "0000:" : "") + parts.group();
    }
}
