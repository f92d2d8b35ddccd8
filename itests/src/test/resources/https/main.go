// Both ends of the tests of egress and secrets. "serve" is the outside world; anything else is a client's URL.
package main

import (
	"bufio"
	"context"
	"crypto/tls"
	"flag"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"strings"
	"time"
)

var (
	at       = flag.String("at", "", "connect to this address, whatever the URL says")
	host     = flag.String("host", "", "send this Host")
	bearer   = flag.String("bearer", "", "send this variable's value as a token")
	basic    = flag.String("basic", "", "send this variable's value as a password")
	insecure = flag.Bool("insecure", false, "trust any certificate")
	old      = flag.Bool("http1", false, "offer no HTTP/2")
	upload   = flag.Int("upload", 0, "send this many bytes")
	show     = flag.String("show", "", "print the issuer, the protocol or this header, before the body")
)

func main() {
	flag.Parse()
	if flag.Arg(0) == "serve" {
		serve()
	}
	time.AfterFunc(5*time.Minute, func() { os.Exit(1) })
	request := newRequest(flag.Arg(0))
	lines, more := io.Pipe()
	if request.URL.Path == "/lines" {
		request.Method, request.Body = "POST", lines
	}
	reply, failure := newTransport().RoundTrip(request)
	if failure != nil {
		fmt.Println("closed")
		fmt.Fprintln(os.Stderr, failure)
		return
	}
	switch *show {
	case "":
	case "issuer":
		fmt.Print(reply.TLS.PeerCertificates[0].Issuer.CommonName == "world", " ")
	case "protocol":
		fmt.Print(reply.Proto, " ")
	default:
		fmt.Print(reply.Header.Get(*show), " | ")
	}
	switch {
	case reply.StatusCode == http.StatusSwitchingProtocols:
		socket := reply.Body.(io.ReadWriter)
		first, _ := readMessage(socket)
		writeFrame(socket, 0x81, "ping", true)
		second, _ := readMessage(socket)
		fmt.Println(first, second)
	case reply.StatusCode != http.StatusOK:
		fmt.Println(reply.StatusCode)
		io.Copy(os.Stderr, reply.Body)
	case request.URL.Path == "/lines":
		answers := bufio.NewReader(reply.Body)
		for _, word := range []string{"one", "two"} {
			fmt.Fprintln(more, word)
			fmt.Print(strings.TrimSpace(must(answers.ReadString('\n'))), ", ")
		}
		more.Close()
		must(io.ReadAll(answers))
		fmt.Println(reply.Trailer.Get("X-Echo"))
	default:
		if _, failure := io.Copy(os.Stdout, reply.Body); failure != nil {
			fmt.Println("cut")
		}
	}
}

func newRequest(target string) *http.Request {
	request := must(http.NewRequest("GET", target, nil))
	if *upload > 0 {
		request = must(http.NewRequest("POST", target, strings.NewReader(strings.Repeat("x", *upload))))
		request.Header.Set("Expect", "100-continue")
	}
	if *host != "" {
		request.Host = *host
	}
	if *bearer != "" {
		request.Header.Set("Authorization", "Bearer "+os.Getenv(*bearer))
	}
	if *basic != "" {
		request.SetBasicAuth("ada", os.Getenv(*basic))
	}
	if request.URL.Path == "/socket" {
		request.Header.Set("Connection", "Upgrade")
		request.Header.Set("Upgrade", "websocket")
		request.Header.Set("Sec-WebSocket-Version", "13")
		request.Header.Set("Sec-WebSocket-Key", "AAAAAAAAAAAAAAAAAAAAAA==")
	}
	return request
}

func newTransport() *http.Transport {
	return &http.Transport{
		ForceAttemptHTTP2:     !*old,
		ExpectContinueTimeout: time.Minute,
		TLSClientConfig:       &tls.Config{InsecureSkipVerify: *insecure},
		DialContext: func(_ context.Context, network, address string) (net.Conn, error) {
			if *at != "" {
				address = *at
			}
			return net.Dial(network, address)
		},
	}
}

// writeFrame takes up to 125 bytes. A client's mask is all zeros, and so changes nothing.
func writeFrame(out io.Writer, first byte, text string, isClient bool) {
	head := []byte{first, byte(len(text))}
	if isClient {
		head = []byte{first, 0x80 | byte(len(text)), 0, 0, 0, 0}
	}
	out.Write(append(head, text...))
}

func readMessage(in io.Reader) (string, bool) {
	for text := ""; ; {
		head, mask := make([]byte, 2), make([]byte, 4)
		if _, failure := io.ReadFull(in, head); failure != nil || head[0]&0x0f == 8 {
			return text, false
		}
		if head[1] >= 0x80 {
			io.ReadFull(in, mask)
		}
		part := make([]byte, head[1]&0x7f)
		io.ReadFull(in, part)
		for i := range part {
			part[i] ^= mask[i%4]
		}
		if text += string(part); head[0] >= 0x80 {
			return text, true
		}
	}
}

func must[T any](value T, failure error) T {
	check(failure)
	return value
}

func check(failure error) {
	if failure != nil {
		panic(failure)
	}
}
