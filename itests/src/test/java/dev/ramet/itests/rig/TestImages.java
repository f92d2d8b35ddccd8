package dev.ramet.itests.rig;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Real images, made with the field's own tools. */
public final class TestImages {
    /** BusyBox with users and groups, and a lower layer that the upper one partly deletes. */
    private static final String TOOLBOX = """
            mkdir -p lower/{bin,etc,tmp,root,home/ada,gone,opaque,odd} upper/opaque
            cp "$(command -v busybox)" lower/bin/busybox
            for applet in $(busybox --list); do [ "$applet" = busybox ] || ln -s busybox "lower/bin/$applet"; done
            printf '%s\\n' root:x:0:0::/root:/bin/sh ada:x:1000:1001::/home/ada:/bin/sh > lower/etc/passwd
            printf '%s\\n' root:x:0: wheel:x:10:root,ada ada:x:1001: staff:x:50:ada other:x:60: > lower/etc/group
            echo 'echo not executable' > lower/bin/plain
            chmod 1777 lower/tmp
            touch lower/gone/file lower/opaque/old upper/.wh.gone upper/opaque/.wh..wh..opq upper/opaque/new
            echo linked > lower/odd/first; ln lower/odd/first lower/odd/second; chmod 7654 lower/odd/first
            echo latin > lower/odd/$'caf\\xe9'
            echo long > "lower/odd/$(printf 'n%.0s' {1..200})"
            truncate -s 8M sparse; echo end >> sparse; tar --sparse -cf sparse.tar sparse
            mkdir capable; cp lower/bin/busybox capable/cat
            musl-gcc -static -o capable/getfattr -x c - <<< '#include <sys/xattr.h>
              #include <stdio.h>
              int main(int n, char **a) { char v[64] = {0}; return n < 3 || getxattr(a[2], a[1], v, 63) < 0 || puts(v) < 0; }'
            musl-gcc -static -o lower/bin/udp-echo -x c - <<< '#include <netinet/in.h>
              int main(void) {
                struct sockaddr_in at = {AF_INET, htons(7)}; socklen_t size = sizeof at; char data[2048];
                int s = socket(AF_INET, SOCK_DGRAM, 0);
                if (bind(s, (void *)&at, size)) return 1;
                for (int n; (n = recvfrom(s, data, sizeof data, 0, (void *)&at, &size)) >= 0;) sendto(s, data, n, 0, (void *)&at, size);
              }'
            tar -C lower --owner 0 --group 0 -cf lower.tar .
            tar -C upper --owner 1234 --group 5678 -cf upper.tar .wh.gone opaque
            unshare --map-root-user sh -ec 'setfattr -n user.note -v kept capable/cat; setcap cap_net_bind_service=ep capable/cat
              tar -C capable --xattrs --xattrs-include "*" -cf capable.tar .'
            umoci init --layout toolbox; umoci new --image toolbox:latest
            for layer in lower upper capable; do umoci raw add-layer --image toolbox:latest $layer.tar; done
            umoci config --image toolbox:latest --config.env PATH=/bin --config.env FROM_IMAGE=yes --config.cmd sh
            umoci config --image toolbox:latest --tag configured --config.user ada --config.workingdir /made/for/it \\
              --config.entrypoint echo --config.entrypoint entry --config.cmd default --config.stopsignal SIGUSR1
            # Podman cannot store a sparse entry, so that has a tag of its own.
            umoci raw add-layer --image toolbox:latest --tag sparse sparse.tar
            rm -rf sparse lower upper capable ./*.tar
            """;

    private TestImages() {}

    /** Makes the layout {@code toolbox} in the host's folder, tagged {@code latest}, {@code configured} and {@code sparse}. */
    public static void toolbox(TestHost host) {
        host.text(TOOLBOX);
    }

    /** The example's image, built once for all tests. */
    public static String postgres() throws IOException {
        return ofExample("postgres");
    }

    /** Stand-ins for the images that the shop names, tagged {@code postgres}, {@code redis}, {@code nginx} and {@code python}. */
    public static String forShop() throws IOException {
        return image("shop", "itests/images/shop");
    }

    /** Stores the images of {@link #forShop}, or of a copy of it, under the names that the shop asks for. */
    public static void storeForShop(TestHost host, String layout) {
        host.text("""
                for name in postgres:17 redis:8 nginx:1.28 python:3.13-slim; do ramet tag $(ramet pull '%s':${name%%:*} | tail -n 1) $name; done
                """.formatted(layout));
    }

    /** Debian with curl, git, pip, npm, Python, Node and Java; {@code go-fetch} and {@code /opt/Fetch.class} take a URL and a login. */
    public static String withTlsClients() throws IOException {
        return image("tls-clients", "itests/images/tls-clients");
    }

    /** The folder of that release's QEMU, whose program is {@code usr/bin/qemu}. */
    public static String qemuOfDebian13() throws IOException {
        return built("qemu-of-debian-13", "itests/images/qemu-of-debian-13");
    }

    /** A folder with the Antithesis SDK for Python, and the Go program of {@code src/test/sdk}, instrumented and built with Go's. */
    public static String withSdks() throws IOException {
        return built("sdks", "itests/src/test/sdk/build");
    }

    /** A folder with E2B's clients: {@code python}, and {@code node_modules} with a Node for it. */
    public static String e2bClients() throws IOException {
        return built("e2b-clients", "itests/src/test/e2b/build");
    }

    /** A folder with the installation of 0.1.0 in {@code ramet}, and its guest in {@code cache}. */
    public static String firstRelease() throws IOException {
        return built("first-release", "itests/images/first-release");
    }

    /** A folder with the wheels that the guides install. */
    public static String wheels() throws IOException {
        return built("wheels", "itests/images/wheels");
    }

    /** A folder for Python's path. */
    public static String schemathesis() throws IOException {
        return built("schemathesis", "itests/src/test/api/build");
    }

    /** What that example's script builds. */
    public static String ofExample(String name) throws IOException {
        return image(name, "examples/" + name + "/build");
    }

    private static String image(String name, String... command) throws IOException {
        return "oci:" + built(name, command);
    }

    /**
     * The folder that a script of the checkout makes, given that and then the rest of the command. Test classes run side by side, so it is
     * built under a lock.
     */
    private static String built(String name, String... command) throws IOException {
        String folder = Files.createDirectories(Checkout.WORK).resolve(name).toString();
        List<String> words = new ArrayList<>(List.of(
                "flock",
                folder + ".lock",
                "sh",
                "-c",
                "[ -e \"$1\" ] || \"$0\" \"$@\"",
                Checkout.ROOT + "/" + command[0],
                folder));
        words.addAll(List.of(command).subList(1, command.length));
        Result.of(new ProcessBuilder(words), Duration.ofMinutes(15)).text();
        return folder;
    }

    /** Makes {@code probe} in the host's folder, for host and guest: the calls on files that BusyBox has no command for. */
    public static void probe(TestHost host) {
        host.text("[ -e probe ] || musl-gcc -static -Wall -Wextra -Werror -o probe '" + Checkout.ROOT
                + "/itests/src/test/c/probe.c'");
    }

    /** Debian with systemd, sshd and the tools that people use on a volume; built once for all tests. */
    public static String debian() throws IOException {
        return image(
                "debian",
                "itests/images/debian",
                "--variant=essential",
                "--include=systemd-sysv,openssh-server,git,sqlite3,inotify-tools,attr,procps");
    }

    /** The programs whose random generators the agent renews, unpacked and not configured. */
    public static String withRuntimes() throws IOException {
        return image(
                "runtimes",
                "itests/images/debian",
                "--variant=extract",
                "--include=busybox-static,python3,libbsd0,nodejs,default-jre-headless,nginx,redis-server");
    }

    /** Gives Podman a store of its own, and settings that work wherever the tests do. */
    public static void configurePodman(TestHost host) throws IOException {
        // Naming a file hides the distribution's, which sets the capabilities that users really get.
        Matcher capabilities = Pattern.compile("(?m)^default_capabilities = \\[[^]]*]")
                .matcher(Files.readString(Path.of("/usr/share/containers/containers.conf")));
        Path settings = Files.writeString(host.folder().resolve("containers.conf"), """
                [containers]
                %s
                default_ulimits = ["nofile=1024:1024", "nproc=1024:1024"]
                log_driver = "k8s-file"
                [engine]
                runtime = "runc"
                cgroup_manager = "cgroupfs"
                events_logger = "none"
                tmp_dir = "%s/podman-tmp"
                """.formatted(
                        capabilities.find() ? capabilities.group() : "", host.folder()));
        Path storage = Files.writeString(host.folder().resolve("storage.conf"), """
                [storage]
                driver = "vfs"
                graphroot = "%1$s/podman-store"
                runroot = "%1$s/podman-run"
                """.formatted(host.folder()));
        host.setVariable("CONTAINERS_CONF", settings.toString());
        host.setVariable("CONTAINERS_STORAGE_CONF", storage.toString());
    }
}
