// check-registers FILE MILLISECONDS judges the histories of registers with Porcupine. Porcupine.java is its only caller.
//
// The file is a JSON list with a list of operations for each register. The output has a line for each register: the
// place in its list of the operation that broke linearizability, or -1. If the search is given up, the output is one
// word instead, "time" or "memory".
package main

import (
	"encoding/json"
	"fmt"
	"log"
	"os"
	"runtime"
	"strings"
	"time"
)

const memoryLimit = 2 << 30

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: check-registers FILE MILLISECONDS")
	}
	limit, err := time.ParseDuration(os.Args[2] + "ms")
	if err != nil {
		log.Fatal(err)
	}
	deadline := time.After(limit)
	registers, err := read(os.Args[1])
	if err != nil {
		log.Fatal(err)
	}
	verdicts := make(chan string)
	go func() {
		var lines strings.Builder
		for _, history := range registers {
			fmt.Fprintln(&lines, guilty(history))
		}
		verdicts <- lines.String()
	}()
	fmt.Print(await(verdicts, deadline))
}

func read(path string) (registers [][]operation, err error) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(text, &registers)
	}
	return registers, err
}

// The search remembers every state that it has seen, so it can fill the host's memory well before its time is up.
func await(verdicts <-chan string, deadline <-chan time.Time) string {
	glance := time.NewTicker(50 * time.Millisecond)
	for {
		select {
		case lines := <-verdicts:
			return lines
		case <-deadline:
			return "time"
		case <-glance.C:
			var memory runtime.MemStats
			runtime.ReadMemStats(&memory)
			if memory.HeapAlloc > memoryLimit {
				return "memory"
			}
		}
	}
}
