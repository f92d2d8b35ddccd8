// A task that has ended lives on in the sentry while something points to it, as a socket does to the task that made it.
// Its registers hold pieces of the last data that it handled, which must not reach a snapshot.

package kernel

import "gvisor.dev/gvisor/pkg/sentry/arch"

func (t *Task) beforeSave() {
	if t.ExitState() >= TaskExitZombie {
		t.image.Arch = arch.New(arch.Host)
	}
}
