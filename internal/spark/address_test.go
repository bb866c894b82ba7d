package spark

import (
	"context"
	"errors"
	"net"
	"strings"
	"testing"

	"google.golang.org/grpc"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/status"
)

func TestAddresses(t *testing.T) {
	t.Setenv("SPARK_CONNECT_AUTHENTICATE_TOKEN", "")
	for _, c := range []struct {
		text, shown, token string
		tls                bool
	}{
		{"sc://spark.example", "sc://spark.example:15002", "", false},
		{"sc://[::1]:7/", "sc://[::1]:7", "", false},
		{"sc://spark.example:443/;use_ssl=true;x-cluster=7", "sc://spark.example:443", "", true},
		{"sc://spark.example/;token=a%3Bb/+==;use_ssl=false", "sc://spark.example:15002", "a;b/+==", true},
		{"sc://localhost/;token=t", "sc://localhost:15002", "t", false},
	} {
		if a, err := ParseAddress(c.text); err != nil || a.String() != c.shown || a.token != c.token || a.tls != c.tls {
			t.Errorf("%s: got %#v, %v", c.text, a, err)
		}
	}
}

func FuzzAddressKeepsItsSecret(f *testing.F) {
	for _, before := range []string{"http://h/", "sc://h", "sc://h:x/", "sc://h/?", "sc://h/;use_ssl=maybe", "sc://h/;session_id=1", "sc://h/;%", "h:1/"} {
		if _, err := ParseAddress(before + ";token=SECRET"); !errors.Is(err, ErrAddress) {
			f.Errorf("%s: got %v", before, err)
		}
		f.Add(before)
	}
	f.Fuzz(func(t *testing.T, before string) {
		a, err := ParseAddress(before + ";token=SECRET")
		if !strings.Contains(before, "SECRET") && (err != nil && strings.Contains(err.Error(), "SECRET") || err == nil && strings.Contains(a.String(), "SECRET")) {
			t.Errorf("got %v, %v", a, err)
		}
	})
}

func TestUnreachableServer(t *testing.T) {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	if err := listener.Close(); err != nil {
		t.Fatal(err)
	}
	url := "sc://" + listener.Addr().String()
	_, err := Connect(t.Context(), must(ParseAddress(url)), "")
	wantError(t, err, "cannot reach Spark at "+url)
}

// refusingServer returns the port of a server with no TLS, which quotes the token that it refuses.
func refusingServer(t *testing.T) string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	server := grpc.NewServer(grpc.UnknownServiceHandler(func(_ any, stream grpc.ServerStream) error {
		return status.Errorf(codes.Unauthenticated, "bad %s", metadata.ValueFromIncomingContext(stream.Context(), "authorization"))
	}))
	go func() { _ = server.Serve(listener) }()
	t.Cleanup(server.Stop)
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	return port
}

func TestToken(t *testing.T) {
	port := refusingServer(t)
	_, err := Connect(context.Background(), must(ParseAddress("sc://localhost:"+port+"/;token=SECRET")), "")
	wantError(t, err, "refused access", "[Bearer ***]")
	_, err = Connect(context.Background(), must(ParseAddress("sc://127.0.0.1:"+port+"/;token=SECRET")), "")
	wantError(t, err, "cannot reach", "tls")
}
