package dev.ramet.itests.suites;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.ramet.itests.rig.Checkout;
import dev.ramet.itests.rig.TestHost;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** {@code --nfs}, by the kernel's own server. It changes the host's table of exports, and so runs only in the lab host. */
class Nfs {
    @RegisterExtension
    static final TestHost HOST = TestHost.asThisUser();

    @Test
    void aFolderIsExportedToEachVmAloneAndOnlyWhileItRuns() {
        assumeTrue(Checkout.isLab(), "it needs the lab host");
        HOST.run("mkdir 'a földer, shared' ro; ramet run --nfs ro:/n builtin/busybox true")
                .assertRefused("no NFS server is running");
        assertEquals("""
                from the host
                refused
                4 exports to 4 addresses
                others refused
                from the host
                from a
                from c
                after a crash
                755 755 2775
                0""", HOST.text("""
                modprobe nfsd; mount -t nfsd nfsd /proc/fs/nfsd; mkdir -p /run/rpcbind; : > /var/lib/nfs/etab
                rpcbind -f & rpcbind=$!; eventually rpcinfo -p 127.0.0.1; rpc.mountd -F -N 4 & mountd=$!; rpc.nfsd -N 4 2
                trap 'rpc.nfsd 0; kill $rpcbind $mountd' EXIT; eventually eval 'rpcinfo -p 127.0.0.1 | grep mountd'
                s='a földer, shared'; echo from the host > "$s/file"
                ramet run -d --name a --no-cache --privileged -m 256m --network none --nfs "$s:/n:live" --nfs ro:/ro:ro builtin/busybox sleep 9999 > /dev/null
                ramet exec a sh -c 'cat /n/file; echo from a >> /n/file; cp /bin/busybox /n; mount -t none -o remount,rw none /ro; grep -q " /ro nfs rw" /proc/mounts && ! touch /ro/file 2> /dev/null && echo refused'
                ramet snapshot create a --tag s > /dev/null; ramet clone s --name c > /dev/null
                echo $(wc -l < /var/lib/nfs/etab) exports to $(grep -o '\\s127[0-9.]*(' /var/lib/nfs/etab | sort -u | wc -l) addresses
                mkdir mnt; modprobe nfsv3; not mount -t nfs -o vers=3,nolock,retry=0 "127.0.0.1:$PWD/ro" mnt 2> error; grep -q 'access denied' error; echo others refused
                ramet exec c sh -c 'echo from c >> /n/file'; kill -9 $(daemon_pid)
                ramet exec a sh -ec 'cmp /bin/busybox /n/busybox; echo after a crash >> /n/file'; cat "$s/file"
                cp /bin/true "$s/program"; chmod 4755 "$s/program"
                refused() { not ramet exec a "$@" 2> error; grep -q 'not permitted' error; }
                refused chmod u+s /n/busybox; refused chmod g+s /n/busybox
                refused mknod /n/null c 1 3; refused ln /n/program /n/second
                ramet exec a sh -ec 'mkdir /n/team; chmod 2775 /n/team; mkfifo /n/pipe; echo >> /n/program; ln /n/program /n/second'
                echo $(cd "$s"; stat -c %a busybox program team); test ! -e "$s/null"
                ramet run -d --name b --no-cache --privileged -m 256m --network none --nfs ro:/n:suid,dev builtin/busybox sleep 9999 > /dev/null
                ramet exec b sh -ec 'touch /n/file; chmod 4755 /n/file; mknod /n/null c 1 3'; test -u ro/file; test -c ro/null
                fails 'cannot give clones a copy' ramet snapshot create b --tag refused
                ramet rm -f -t 0 a b c > /dev/null; wc -l < /var/lib/nfs/etab
                """));
    }
}
