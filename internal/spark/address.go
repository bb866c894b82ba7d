package spark

import (
	"cmp"
	"crypto/tls"
	"errors"
	"fmt"
	"net"
	"net/url"
	"os"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/backoff"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/credentials/insecure"
	"google.golang.org/grpc/metadata"
)

// An Address is a parsed Spark Connect URL. It prints without its parameters, any of which may be a secret.
//
// The client's own parser is not used: it ignores use_ssl, drops a token that ends in "=", and quotes the URL in errors.
type Address struct {
	host, port  string
	user, agent string
	token       string
	tls         bool
	headers     metadata.MD
}

// ErrAddress is wrapped by the error for a malformed URL.
var ErrAddress = errors.New("--spark takes a URL such as sc://HOST:15002 or 'sc://HOST:443/;token=TOKEN'")

// ParseAddress reads a URL of the form sc://HOST:PORT/;NAME=VALUE;NAME=VALUE.
func ParseAddress(text string) (*Address, error) {
	server, parameters, _ := strings.Cut(text, "/;")
	u, err := url.Parse(strings.TrimSuffix(server, "/"))
	if err != nil || u.Hostname() == "" || *u != (url.URL{Scheme: "sc", Host: u.Host}) || strings.ContainsAny(u.Host, ";=") {
		return nil, ErrAddress
	}
	a := &Address{
		host: u.Hostname(), port: cmp.Or(u.Port(), "15002"), user: cmp.Or(os.Getenv("USER"), "descent"), agent: "descent",
		token: os.Getenv("SPARK_CONNECT_AUTHENTICATE_TOKEN"), headers: metadata.MD{},
	}
	for parameter := range strings.FieldsFuncSeq(parameters, func(r rune) bool { return r == ';' }) {
		if err := a.set(parameter); err != nil {
			return nil, fmt.Errorf("%w: %w", ErrAddress, err)
		}
	}
	if a.token != "" {
		a.headers.Set("authorization", "Bearer "+a.token)
		a.tls = a.tls || a.host != "localhost" // as in Spark's own clients
	}
	return a, nil
}

func (a *Address) set(parameter string) error {
	name, escaped, paired := strings.Cut(parameter, "=")
	value, err := url.PathUnescape(escaped)
	if !paired || err != nil {
		return errors.New("each parameter is NAME=VALUE, with the value percent-encoded")
	}
	switch name {
	case "token":
		a.token = value
	case "user_id":
		a.user = value
	case "user_agent":
		a.agent = value
	case "use_ssl":
		if a.tls, err = strconv.ParseBool(value); err != nil {
			return errors.New("use_ssl is true or false")
		}
	case "session_id":
		return errors.New("leave out session_id, since descent opens and ends a session of its own")
	default:
		a.headers.Append(name, value)
	}
	return nil
}

func (a *Address) String() string { return "sc://" + net.JoinHostPort(a.host, a.port) }

// redact takes the token out of a server's message.
func (a *Address) redact(message string) string {
	if a.token == "" {
		return message
	}
	return strings.ReplaceAll(message, a.token, "***")
}

func (a *Address) dial() (*grpc.ClientConn, error) {
	const patience, largestMessage = 5 * time.Second, 1<<31 - 1
	transport := insecure.NewCredentials()
	if a.tls {
		transport = credentials.NewTLS(&tls.Config{})
	}
	return grpc.NewClient("passthrough:///"+net.JoinHostPort(a.host, a.port),
		grpc.WithTransportCredentials(transport),
		grpc.WithConnectParams(grpc.ConnectParams{Backoff: backoff.DefaultConfig, MinConnectTimeout: patience}),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(largestMessage)))
}
