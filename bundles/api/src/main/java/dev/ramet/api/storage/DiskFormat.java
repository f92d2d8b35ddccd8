package dev.ramet.api.storage;

/** How a disk layer is laid out in its file. */
public enum DiskFormat {
    RAW,
    QCOW2
}
