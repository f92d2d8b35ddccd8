package dev.ramet.simulation.internal.report;

/**
 * How much of a run the page shows, which bounds the page's size.
 *
 * @param rows of operations in the table, and as many again of logs, of calls and of each list
 * @param bars that a timeline draws one by one
 * @param cell the width to which it rounds the others
 */
record Detail(int rows, int bars, int cell) {
    static final Detail FULL = new Detail(300, 600, 2);
    static final Detail BRIEF = new Detail(30, 100, 8);

    /** Of one value or line. */
    static final int MAX_TEXT = 300;

    static final int MAX_NAME = 60;
}
