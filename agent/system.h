/* A whole system beside the container: systemd in namespaces of its own, whose Podman then makes the container. */
#pragma once

#include <stdbool.h>
#include <sys/types.h>

#define SYSTEM_ROOT "/system"

/* The kernel runs this, from the agent's root, when it lacks a module. */
#define MODPROBE "/sbin/modprobe"

/* The agent under this name is the Podman container's first program, and finds its socket at this descriptor. */
#define STANDBY_PROGRAM "/dev/ramet-standby"
enum { STANDBY_SOCKET = 3 };

/* The request ends once systemd has started everything. */
bool system_boot(void);

/* Those of systemd; 0 and -1 if there is no system. */
pid_t system_pid(void);
int system_pidfd(void);

/* In a child that is in the system's PID namespace. */
_Noreturn void system_run_podman(int socket, bool privileged);

/* Records what Podman said as the failure. */
bool system_podman_failed(void);

_Noreturn void system_modprobe(char **arguments);
