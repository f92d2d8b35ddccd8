/* The container's SSH host keys, stored machine id and restore hooks, which every clone must see to. */
#pragma once

#include "wire.h"

/* Before a snapshot, so that a clone need not look. */
void inherited_find(void);

/* This guest has become a clone. */
void inherited_mark(void);

/* Once the guest has its new identity, and its disk is thawed. */
bool inherited_renew_id(void);

/* Some of `enum inherited_item`. */
unsigned inherited_items(void);

/* Thaws the workload once they are in place. */
bool inherited_replace_keys(struct reader *payload);
