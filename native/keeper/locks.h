#pragma once

/* Returns the socket, or -1 if there can be none. */
int locks_listen(void);
void locks_attend(int socket);
