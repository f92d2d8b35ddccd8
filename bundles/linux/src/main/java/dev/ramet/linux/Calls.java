package dev.ramet.linux;

import dev.ramet.api.Architecture;

/** The numbers of system calls, and of the flags that differ between architectures. */
final class Calls {
    static final long CLOSE = either(3, 57);
    static final long FADVISE = either(221, 223);
    static final long FALLOCATE = either(285, 47);
    static final long FCHMODAT = either(268, 53);
    static final long FCHOWNAT = either(260, 54);
    static final long FCNTL = either(72, 25);
    static final long FDATASYNC = either(75, 83);
    static final long FLOCK = either(73, 32);
    static final long FSTAT = either(5, 80);
    static final long FSTATFS = either(138, 44);
    static final long FSYNC = either(74, 82);
    static final long FTRUNCATE = either(77, 46);
    static final long GETDENTS64 = either(217, 61);
    static final long GETXATTR = either(191, 8);
    static final long INOTIFY_ADD_WATCH = either(254, 27);
    static final long INOTIFY_INIT1 = either(294, 26);
    static final long INOTIFY_RM_WATCH = either(255, 28);
    static final long IOCTL = either(16, 29);
    static final long LINKAT = either(265, 37);
    static final long LISTXATTR = either(194, 11);
    static final long LSEEK = either(8, 62);
    static final long MEMFD_CREATE = either(319, 279);
    static final long MKDIRAT = either(258, 34);
    static final long MKNODAT = either(259, 33);
    static final long OPENAT = either(257, 56);
    static final long OPENAT2 = 437;
    static final long PIDFD_GETFD = 438;
    static final long PIDFD_OPEN = 434;
    static final long PIDFD_SEND_SIGNAL = 424;
    static final long PPOLL = either(271, 73);
    static final long PREAD = either(17, 67);
    static final long PWRITEV2 = either(328, 287);
    static final long READ = either(0, 63);
    static final long READLINKAT = either(267, 78);
    static final long REMOVEXATTR = either(197, 14);
    static final long RENAMEAT2 = either(316, 276);
    static final long SENDMSG = either(46, 211);
    static final long SETXATTR = either(188, 5);
    static final long SHUTDOWN = either(48, 210);
    static final long STATX = either(332, 291);
    static final long SYMLINKAT = either(266, 36);
    static final long UNLINKAT = either(263, 35);
    static final long UTIMENSAT = either(280, 88);

    static final int O_NOFOLLOW = either(0x20000, 0x8000);

    static final int LOCK_NB = 4;
    static final int F_OFD_GETLK = 36;
    static final int F_OFD_SETLK = 37;

    private Calls() {}

    private static int either(int amd64, int arm64) {
        return switch (Architecture.HOST) {
            case AMD64 -> amd64;
            case ARM64 -> arm64;
        };
    }
}
