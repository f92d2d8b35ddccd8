/* The container's SSH host keys, stored machine id and restore hooks, which every clone must see to. */
#pragma once

#include "wire.h"

/* Before a snapshot, so that a clone need not look. */
void heirlooms_find(void);

/* This guest has become a clone. */
void heirlooms_inherit(void);

/* Once the guest has its new identity, and its disk is thawed. */
bool heirlooms_renew_id(void);

/* Some of `enum heirloom`. */
unsigned heirlooms(void);

/* Thaws the workload once they are in place. */
bool heirlooms_replace_keys(struct reader *payload);
