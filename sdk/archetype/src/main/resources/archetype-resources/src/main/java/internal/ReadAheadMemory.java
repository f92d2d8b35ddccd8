package ${package}.internal;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.api.memory.CloneMemory;
import dev.ramet.api.memory.MemoryBacking;
import dev.ramet.api.memory.MemorySource;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import org.osgi.service.component.annotations.Activate;
import org.osgi.service.component.annotations.Component;
import org.osgi.service.component.propertytypes.ServiceRanking;
import org.osgi.service.metatype.annotations.AttributeDefinition;
import org.osgi.service.metatype.annotations.Designate;
import org.osgi.service.metatype.annotations.ObjectClassDefinition;

/** Reads a snapshot's memory once, so that its clones never wait for the disk. The low rank keeps it from being the default. */
@Component(configurationPid = "ramet.memory.${artifactId}")
@Designate(ocd = ReadAheadMemory.Settings.class)
@ServiceRanking(-100)
public final class ReadAheadMemory implements MemorySource {
    /** The table {@code [memory.${artifactId}]} in {@code config.toml}. */
    @ObjectClassDefinition
    public @interface Settings {
        @AttributeDefinition(description = "The most that is read ahead, in MiB.", min = "0")
        int limit_mib() default 1024;
    }

    private final long limitBytes;

    @Activate
    public ReadAheadMemory(Settings settings) {
        limitBytes = (long) settings.limit_mib() << 20;
    }

    @Override
    public String name() {
        return "${artifactId}";
    }

    @Override
    public Availability availability() {
        return new Availability.Available();
    }

    @Override
    public Class<MemoryBacking.PrivateFile> backing() {
        return MemoryBacking.PrivateFile.class;
    }

    @Override
    public MemoryBacking open(CloneMemory clone) {
        Path snapshotMemory = clone.snapshot().file();
        try (FileChannel memory = FileChannel.open(snapshotMemory)) {
            memory.transferTo(0, limitBytes, Channels.newChannel(OutputStream.nullOutputStream()));
        } catch (IOException e) {
            throw RametException.cannot("read the snapshot's memory", e);
        }
        return new MemoryBacking.PrivateFile(snapshotMemory);
    }
}
