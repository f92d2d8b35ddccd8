/*
 * The kernel kills for memory only once nothing is left to drop, and a program's own code can always be dropped and
 * read again. So a guest that has run out would crawl for minutes. The agent sees that, and calls the kernel's killer.
 */
#pragma once

/* From now on the agent gets SIGIO after every few major faults, and SIGALRM now and then. That costs a guest far
 * less than pressure stalls would. */
void thrashing_init(void);

/* At SIGIO: has SIGALRM come every second, for as long as memory is being reclaimed. */
void thrashing_suspect(void);
void thrashing_check(void);

/* Puts the next check off, so that it slows no clone's start. */
void thrashing_forget(void);
