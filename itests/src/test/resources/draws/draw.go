// Answers each connection to the given port with one draw from each generator, as lines of a name and a value.
package main

import (
	secure "crypto/rand"
	"fmt"
	"math/rand/v2"
	"net"
	"os"
	"runtime"
)

var seeded = rand.NewChaCha8([32]byte{42})

// A goroutine that ends while it is locked takes its thread with it, so the last of these runs on a new one.
func onNewThread() (drawn uint64) {
	for range 16 {
		result := make(chan uint64)
		go func() {
			runtime.LockOSThread()
			result <- rand.Uint64()
		}()
		drawn = <-result
	}
	return drawn
}

func main() {
	server, err := net.Listen("tcp", "127.0.0.1:"+os.Args[1])
	for err == nil {
		var client net.Conn
		if client, err = server.Accept(); err == nil {
			key := make([]byte, 8)
			secure.Read(key)
			fmt.Fprintf(client, "crypto/rand %x\nmath/rand %x\nnew-thread %x\nkept-seeded %x\n", key, rand.Uint64(), onNewThread(), seeded.Uint64())
			client.Close()
		}
	}
	panic(err)
}
