package dev.ramet.oci.tar;

/** The kinds of tar entry, each with its header flag. */
public enum FileType {
    FILE('0'),
    HARD_LINK('1'),
    SYMLINK('2'),
    CHARACTER_DEVICE('3'),
    BLOCK_DEVICE('4'),
    FOLDER('5'),
    FIFO('6');

    final char flag;

    FileType(char flag) {
        this.flag = flag;
    }

    public boolean isDevice() {
        return this == CHARACTER_DEVICE || this == BLOCK_DEVICE;
    }
}
