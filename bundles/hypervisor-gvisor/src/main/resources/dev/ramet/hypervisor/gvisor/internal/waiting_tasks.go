// A cgroup counts as frozen once each of its tasks has stopped for the freezer. A task that waits for its vfork child or
// for its tracer cannot, since those are frozen too. Linux counts such a task as frozen. Without this file the sentry
// does not, and a snapshot fails whenever it catches a program starting another.

package kernel

// The caller holds the task's signal mutex.
func (t *Task) countsAsFrozenLocked() bool {
	switch t.stop.(type) {
	case *groupStop, *ptraceStop, *vforkStop:
		return true
	}
	return false
}

// For a task that begins to wait after the freezer has asked it to stop.
func (t *Task) reportIfCountsAsFrozen() {
	delta, cgroup := FreezeCreditNone, Cgroup2(nil)
	t.tg.signalHandlers.mu.Lock()
	if t.countsAsFrozenLocked() {
		delta, cgroup = t.resolveFreezeCreditSigLocked()
	}
	t.tg.signalHandlers.mu.Unlock()
	if cgroup != nil {
		cgroup.ApplyFreezeCreditDelta(t, delta)
	}
}
