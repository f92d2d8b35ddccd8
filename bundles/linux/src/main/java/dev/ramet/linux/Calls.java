package dev.ramet.linux;

/** The x86-64 numbers of the calls on files. */
final class Calls {
    static final long LSEEK = 8;
    static final long PREAD = 17;
    static final long FLOCK = 73;
    static final long FSYNC = 74;
    static final long FDATASYNC = 75;
    static final long FTRUNCATE = 77;
    static final long FSTATFS = 138;
    static final long SETXATTR = 188;
    static final long GETXATTR = 191;
    static final long LISTXATTR = 194;
    static final long REMOVEXATTR = 197;
    static final long GETDENTS64 = 217;
    static final long INOTIFY_ADD_WATCH = 254;
    static final long INOTIFY_RM_WATCH = 255;
    static final long OPENAT = 257;
    static final long MKDIRAT = 258;
    static final long MKNODAT = 259;
    static final long FCHOWNAT = 260;
    static final long UNLINKAT = 263;
    static final long LINKAT = 265;
    static final long SYMLINKAT = 266;
    static final long READLINKAT = 267;
    static final long FCHMODAT = 268;
    static final long UTIMENSAT = 280;
    static final long INOTIFY_INIT1 = 294;
    static final long RENAMEAT2 = 316;
    static final long PWRITEV2 = 328;
    static final long STATX = 332;
    static final long OPENAT2 = 437;

    static final int LOCK_NB = 4;
    static final int F_OFD_GETLK = 36;
    static final int F_OFD_SETLK = 37;

    private Calls() {}
}
