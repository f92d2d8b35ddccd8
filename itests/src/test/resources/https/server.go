package main

import (
	"bufio"
	"compress/gzip"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/sha1"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"log"
	"math/big"
	"net/http"
	"net/url"
	"os"
	"time"
)

// serve plays a CDN on every address. Port 443 has a certificate that is written to world.pem, 8443 the same without HTTP/2,
// 9443 one that nobody trusts, and 8080 has no TLS. old.good.test negotiates no protocol. Each request is noted in the file "seen".
func serve() {
	seen := must(os.OpenFile("seen", os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666))
	handler := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintln(seen, r.Proto, r.Host, r.RequestURI, r.Header.Get("Authorization"))
		answer(w, r)
	})
	trusted := certificate()
	check(os.WriteFile("world.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: trusted.Certificate[0]}), 0o644))
	for port, own := range map[string]tls.Certificate{":443": trusted, ":8443": trusted, ":9443": certificate()} {
		server := &http.Server{Addr: port, Handler: handler, TLSConfig: &tls.Config{Certificates: []tls.Certificate{own}}}
		server.TLSConfig.GetConfigForClient = func(hello *tls.ClientHelloInfo) (*tls.Config, error) {
			if hello.ServerName == "old.good.test" {
				return &tls.Config{Certificates: []tls.Certificate{own}}, nil
			}
			return nil, nil
		}
		if port == ":8443" {
			server.TLSNextProto = map[string]func(*http.Server, *tls.Conn, http.Handler){}
		}
		go func() { log.Fatal(server.ListenAndServeTLS("", "")) }()
	}
	log.Fatal(http.ListenAndServe(":8080", handler))
}

func certificate() tls.Certificate {
	key := must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(time.Now().UnixNano()),
		Subject:      pkix.Name{CommonName: "world"},
		DNSNames:     []string{"*.good.test", "*.bad.test"},
		NotAfter:     time.Now().Add(24 * time.Hour),
	}
	signed := must(x509.CreateCertificate(rand.Reader, template, template, &key.PublicKey, key))
	return tls.Certificate{Certificate: [][]byte{signed}, PrivateKey: key}
}

func answer(w http.ResponseWriter, r *http.Request) {
	login, flush := r.Header.Get("Authorization"), w.(http.Flusher).Flush
	switch r.URL.Path {
	case "/echo":
		_, password, _ := r.BasicAuth()
		w.Header().Set("X-Echo", login)
		fmt.Fprintln(w, login, url.QueryEscape(login), password)
	case "/drip":
		for _, letter := range login + "\n" {
			fmt.Fprintf(w, "%c", letter)
			flush()
			time.Sleep(5 * time.Millisecond)
		}
	case "/endless":
		for _, failure := fmt.Fprint(w, "first\n"); failure == nil; _, failure = fmt.Fprint(w, "more\n") {
			flush()
			time.Sleep(100 * time.Millisecond)
		}
	case "/lines":
		w.Header().Set("Trailer", "X-Echo")
		flush()
		for lines := bufio.NewScanner(r.Body); lines.Scan(); flush() {
			fmt.Fprintln(w, "got", lines.Text())
		}
		w.Header().Set("X-Echo", login)
	case "/count":
		fmt.Fprintln(w, must(io.Copy(io.Discard, r.Body)))
	case "/encoded":
		w.Header().Set("Content-Encoding", "br")
		fmt.Fprintln(w, "unreadable")
	case "/packed":
		w.Header().Set("Content-Encoding", "gzip")
		packer := gzip.NewWriter(w)
		fmt.Fprintln(packer, login)
		packer.Close()
	case "/away":
		http.Redirect(w, r, "https://a.bad.test/", http.StatusFound)
	case "/socket":
		echoMessages(w, r, login)
	default:
		fmt.Fprintln(w, "hello", r.Host)
	}
}

// echoMessages sends the login in two fragments, and then each short message back.
func echoMessages(w http.ResponseWriter, r *http.Request, login string) {
	connection, in, failure := w.(http.Hijacker).Hijack()
	check(failure)
	defer connection.Close()
	proof := sha1.Sum([]byte(r.Header.Get("Sec-WebSocket-Key") + "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"))
	fmt.Fprintf(connection, "HTTP/1.1 101 Switching Protocols\r\nConnection: Upgrade\r\nUpgrade: websocket\r\nSec-WebSocket-Accept: %s\r\n\r\n",
		base64.StdEncoding.EncodeToString(proof[:]))
	writeFrame(connection, 0x01, login[:len(login)-5], false)
	writeFrame(connection, 0x80, login[len(login)-5:], false)
	for message, ok := readMessage(in); ok; message, ok = readMessage(in) {
		writeFrame(connection, 0x81, message, false)
	}
}
