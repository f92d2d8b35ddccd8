// Draws a number every 100 ms, and claims too much of it.
package main

import (
	"fmt"
	"os"
	"time"

	"github.com/antithesishq/antithesis-sdk-go/assert"
	"github.com/antithesishq/antithesis-sdk-go/random"
)

func main() {
	for ; ; time.Sleep(100 * time.Millisecond) {
		if _, err := os.Stat("/tmp/begun"); err != nil {
			continue
		}
		number := random.GetRandom() % 100
		fmt.Println("drew", number)
		assert.Always(number < 90, "Go stays below 90", map[string]any{"number": number})
		assert.Sometimes(number > 100, "Go draws over 100", nil)
		assert.Reachable("Go draws", nil)
	}
}
