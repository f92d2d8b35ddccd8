// gVisor's Go module has the seccomp filters of its stubs compiled ahead, for amd64 alone.
// On arm64 this file takes their place, and compiles the same rules as the sentry starts.

package systrap

import (
	"sync"

	"gvisor.dev/gvisor/pkg/seccomp/precompiledseccomp"
	"gvisor.dev/gvisor/pkg/sentry/platform/systrap/stubfilter"
)

var stubFilters = sync.OnceValues(stubfilter.PrecompiledPrograms)

// GetPrecompiled returns the filter of that name.
func GetPrecompiled(name string) (precompiledseccomp.Program, bool) {
	filters, err := stubFilters()
	if err != nil {
		panic(err)
	}
	for _, filter := range filters {
		if filter.Name == name {
			return filter, true
		}
	}
	return precompiledseccomp.Program{}, false
}
