package dev.ramet.volume.nfs.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.ramet.api.Availability;
import dev.ramet.api.RametException;
import dev.ramet.api.process.Program;
import dev.ramet.api.volume.Mount;
import dev.ramet.api.volume.Share;
import dev.ramet.api.volume.ShareLink;
import dev.ramet.api.volume.ShareSite;
import dev.ramet.api.volume.VolumeDriver;
import dev.ramet.support.HostTool;
import dev.ramet.support.StoredFormat;
import dev.ramet.support.Timeouts;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.SecureRandom;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.osgi.service.component.annotations.Component;

/**
 * The volume driver {@code nfs}. A folder is exported to a loopback address that is one VM's alone, and only to a port below
 * 1024 there, so no other user can stand in for the relay.
 */
@Component(service = VolumeDriver.class)
public final class NfsDriver implements VolumeDriver {
    private static final HostTool EXPORTFS = new HostTool("exportfs", "nfs-kernel-server");
    private static final HostTool RPCINFO = new HostTool("rpcinfo", "rpcbind");
    private static final Path THREADS = Path.of("/proc/fs/nfsd/threads");
    private static final String RECORD_FILE = "export.json";
    private static final StoredFormat<Export> FORMAT = StoredFormat.first("NFS export's record", Export.class);

    private static final int MOUNT_PROGRAM = 100005;
    private static final int FIRST_GUEST_PORT = 20000;

    record Export(String client) {}

    @Override
    public String name() {
        return "nfs";
    }

    @Override
    public Availability availability() {
        return EXPORTFS.availability().and(RPCINFO::availability).and(() -> {
            if (!Files.exists(THREADS)) {
                return new Availability.Unavailable("no NFS server is running", "sudo systemctl start nfs-server");
            }
            return Files.isWritable(THREADS)
                    ? new Availability.Available()
                    : new Availability.Unavailable("only root can export a folder", "use -v, or run Ramet as root");
        });
    }

    @Override
    public void check(Mount mount) {
        if (!Files.isDirectory(Path.of(mount.source()))) {
            throw RametException.invalid(mount.source() + " is not a folder; -v shares a single file");
        }
        String programs = programs();
        portOf(NfsGuard.PROGRAM, programs);
        portOf(MOUNT_PROGRAM, programs);
    }

    @Override
    public Share open(ShareSite site) {
        Mount mount = site.mount();
        String client = clientOf(site);
        String export = client + ":" + mount.source();
        String programs = programs();
        site.undoWith(new Program(List.of(EXPORTFS.path().toString(), "-u", export), Map.of()));
        // A fixed id keeps the guest's file handles valid in its clones.
        String options = (mount.readOnly() ? "ro" : "rw") + ",sync,secure,no_root_squash,subtree_check,fsid="
                + UUID.nameUUIDFromBytes(mount.source().getBytes(UTF_8));
        EXPORTFS.run(Timeouts.seconds(30), "-i", "-o", options, export);
        int port = FIRST_GUEST_PORT + 2 * site.number();
        InetAddress from = InetAddress.ofLiteral(client);
        List<Relay> relays = List.of(
                new Relay(site, port, from, portOf(NfsGuard.PROGRAM, programs)),
                new Relay(site, port + 1, from, portOf(MOUNT_PROGRAM, programs)));
        String inGuest =
                "vers=3,proto=tcp,mountproto=tcp,nolock,hard,timeo=100,addr=%1$s,mountaddr=%1$s,port=%2$d,mountport=%3$d"
                        .formatted(ShareLink.RELAY_ADDRESS, port, port + 1);
        return new Share() {
            @Override
            public InGuest inGuest() {
                return new InGuest("nfs", "host:" + mount.source(), inGuest, false);
            }

            @Override
            public void save(Path target) {
                // Version 3 has no state, and a clone gets an address of its own.
            }

            @Override
            public void close() {
                relays.forEach(Relay::close);
            }
        };
    }

    private static String clientOf(ShareSite site) {
        Path file = site.folder().resolve(RECORD_FILE);
        if (!Files.exists(file)) {
            SecureRandom random = new SecureRandom();
            FORMAT.writeVolatile(
                    file,
                    new Export("127.%d.%d.%d"
                            .formatted(random.nextInt(128, 255), random.nextInt(256), random.nextInt(1, 255))));
        }
        return FORMAT.read(file).client();
    }

    private static String programs() {
        return RPCINFO.run(Timeouts.seconds(10), "-p", "127.0.0.1");
    }

    private static int portOf(int program, String programs) {
        Matcher line = Pattern.compile("(?m)^\\s*" + program + "\\s+3\\s+tcp\\s+(\\d+)")
                .matcher(programs);
        if (!line.find()) {
            throw RametException.unavailable(
                    "this host's NFS server does not serve version 3 over TCP\nFix: set vers3=y under [nfsd] in /etc/nfs.conf, and restart nfs-server");
        }
        return Integer.parseInt(line.group(1));
    }
}
