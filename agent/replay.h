/* File watchers hear only of what their own kernel does. So a change on the host is made again here, in pretence. */
#pragma once

#include "worker.h"

worker_task replay;
