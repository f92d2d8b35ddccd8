package dev.ramet.guest.distro.internal;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.Arrays;
import org.apache.commons.compress.archivers.cpio.CpioArchiveEntry;
import org.apache.commons.compress.archivers.cpio.CpioArchiveOutputStream;
import org.apache.commons.compress.archivers.cpio.CpioConstants;

/** A cpio archive as the kernel unpacks it. Entries belong to root and bear no time, so equal calls give equal bytes. */
final class NewcArchive {
    private static final int PAGE_BYTES = 4096;

    private final ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    private final CpioArchiveOutputStream cpio = new CpioArchiveOutputStream(bytes, CpioConstants.FORMAT_NEW);

    void folder(String name, int permissions) throws IOException {
        add(entry(name, CpioConstants.C_ISDIR | permissions), new byte[0]);
    }

    void file(String name, int permissions, byte[] content) throws IOException {
        add(entry(name, CpioConstants.C_ISREG | permissions), content);
    }

    void link(String name, String target) throws IOException {
        add(entry(name, CpioConstants.C_ISLNK | 0777), target.getBytes(UTF_8));
    }

    void characterDevice(String name, int major, int minor) throws IOException {
        CpioArchiveEntry entry = entry(name, CpioConstants.C_ISCHR | 0600);
        entry.setRemoteDeviceMaj(major);
        entry.setRemoteDeviceMin(minor);
        add(entry, new byte[0]);
    }

    /**
     * With zeros up to the very start of a page. QEMU's microvm loads the archive at the top of low memory, where the SeaBIOS of
     * Debian 13 has just put the ACPI tables, at the end of the last page. Linux hangs if the archive reaches those.
     */
    byte[] finish() throws IOException {
        cpio.close();
        return Arrays.copyOf(bytes.toByteArray(), Math.ceilDiv(bytes.size(), PAGE_BYTES) * PAGE_BYTES + Integer.BYTES);
    }

    private static CpioArchiveEntry entry(String name, int mode) {
        CpioArchiveEntry entry = new CpioArchiveEntry(CpioConstants.FORMAT_NEW, name);
        entry.setMode(mode);
        entry.setTime(0);
        return entry;
    }

    private void add(CpioArchiveEntry entry, byte[] content) throws IOException {
        entry.setSize(content.length);
        cpio.putArchiveEntry(entry);
        cpio.write(content);
        cpio.closeArchiveEntry();
    }
}
