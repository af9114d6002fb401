// Package apiclient asks a running hookd, at a URL or through a port-forward.
//
// The user's Kubernetes token goes only to that server, and never over plain HTTP beyond this machine.
package apiclient

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"k8s.io/client-go/rest"

	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/timeline"
)

const (
	requestTimeout = 30 * time.Second
	maxAnswer      = 32 << 20
)

// Config says how to reach hookd, and as whom.
type Config struct {
	// Server is hookd's URL. If it is empty, a port-forward is opened to one of its Pods in Namespace.
	Server string
	// CA holds PEM certificates to trust for Server, in place of the system's.
	CA []byte
	// Token is a Kubernetes token. If it is empty, Cluster's is used.
	Token string
	// Cluster may be nil if Server and Token are both given.
	Cluster   *rest.Config
	Namespace string
}

// Client is one hookd, as one user. It is not safe for concurrent use, and must be closed.
type Client struct {
	server  *url.URL
	tunnel  *tunnel // nil if there is a server
	http    *http.Client
	anybody *http.Client // sends no token
}

// Error is an unsuccessful answer.
type Error struct {
	Status  int
	Message string
	// worded means that the message is the API's own, which needs no status to be understood.
	worded bool
}

func (e *Error) Error() string {
	if e.worded && e.Status < http.StatusInternalServerError {
		return e.Message
	}
	return fmt.Sprintf("the server answered %d: %s", e.Status, e.Message)
}

// New returns a client without contacting anything.
func New(config Config) (c *Client, err error) {
	c = &Client{}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	if config.Server == "" {
		c.tunnel = &tunnel{cluster: config.Cluster, namespace: config.Namespace}
	} else if c.server, err = parseServer(config.Server); err != nil {
		return nil, err
	}
	if c.server == nil || c.server.Scheme == "http" {
		transport.Proxy = nil // A proxy would see the token.
	}
	if len(config.CA) > 0 {
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool(), MinVersion: tls.VersionTLS12}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(config.CA) {
			return nil, errors.New("the server's CA file holds no PEM certificate")
		}
	}
	authenticated, err := withToken(config, transport)
	if err != nil {
		return nil, err
	}
	stay := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	c.http = &http.Client{Transport: authenticated, Timeout: requestTimeout, CheckRedirect: stay}
	c.anybody = &http.Client{Transport: transport, Timeout: requestTimeout, CheckRedirect: stay}
	return c, nil
}

func parseServer(address string) (*url.URL, error) {
	server, err := url.Parse(address)
	switch {
	case err != nil || server.Hostname() == "" || server.Scheme != "https" && server.Scheme != "http":
		return nil, errors.New("the server must be a URL, such as https://hookd.example.com")
	case server.User != nil:
		return nil, errors.New("the server's URL must hold no login")
	case server.Scheme == "http" && !strings.EqualFold(server.Hostname(), "localhost") && !net.ParseIP(server.Hostname()).IsLoopback():
		return nil, fmt.Errorf("refusing to send a token to %s over plain http: use https, or name no server to use a port-forward", server.Host)
	}
	return server, nil
}

// Close ends the port-forward, if there is one.
func (c *Client) Close() {
	c.anybody.CloseIdleConnections()
	if c.tunnel != nil {
		c.tunnel.close()
	}
}

// Pushes lists recent deliveries. The query's App is NAMESPACE/NAME.
func (c *Client) Pushes(ctx context.Context, q timeline.Query) (pushes []timeline.Push, err error) {
	query := url.Values{"limit": {strconv.Itoa(q.Limit)}, "repository": {q.Repository}, "commit": {q.Commit}, "app": {q.App}}
	err = c.get(ctx, query, &pushes, "pushes")
	return pushes, err
}

// Commit says whether a commit is live.
func (c *Client) Commit(ctx context.Context, sha string) (progress timeline.Progress, err error) {
	err = c.get(ctx, nil, &progress, "commits", url.PathEscape(sha))
	return progress, err
}

// Explain says what an app reads, and why it last did or did not sync.
func (c *Client) Explain(ctx context.Context, namespace, name string) (explanation timeline.Explanation, err error) {
	err = c.get(ctx, nil, &explanation, "applications", url.PathEscape(namespace), url.PathEscape(name), "explain")
	return explanation, err
}

// Ready returns nil if hookd can take pushes, and an *Error if it says why not.
func (c *Client) Ready(ctx context.Context) error {
	_, err := c.exchange(ctx, c.anybody, nil, "readyz")
	return err
}

func (c *Client) get(ctx context.Context, query url.Values, answer any, path ...string) error {
	body, err := c.exchange(ctx, c.http, query, append([]string{"api", "v1"}, path...)...)
	if err == nil && json.Unmarshal(body, answer) != nil {
		return errors.New("the answer is not hookd's; is the server's URL right?")
	}
	return err
}

// exchange marks as outages the failures that are worth waiting out.
func (c *Client) exchange(ctx context.Context, client *http.Client, query url.Values, path ...string) (body []byte, err error) {
	base := c.server
	if base == nil {
		if base, err = c.tunnel.open(ctx); err != nil {
			return nil, err
		}
	}
	address := base.JoinPath(path...)
	address.RawQuery = query.Encode()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address.String(), nil)
	if err != nil {
		return nil, err
	}
	response, err := client.Do(request)
	if err != nil {
		return nil, c.unreachable(err)
	}
	defer func() { _ = response.Body.Close() }()
	if body, err = io.ReadAll(io.LimitReader(response.Body, maxAnswer)); err != nil {
		return nil, c.unreachable(err)
	}
	if response.StatusCode != http.StatusOK {
		return nil, refusal(response, body)
	}
	return body, nil
}

func (c *Client) unreachable(err error) error {
	if withURL, ok := errors.AsType[*url.Error](err); ok {
		err = withURL.Err
	}
	where := "through the port-forward"
	if c.tunnel == nil {
		where = "at " + c.server.String()
	} else {
		c.tunnel.close() // The Pod may have been replaced.
	}
	_, network := errors.AsType[net.Error](err)
	if err = fmt.Errorf("cannot reach hookd %s: %w", where, err); network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return outage.Mark(err)
	}
	return err
}

func refusal(response *http.Response, body []byte) error {
	var answer struct{ Error string }
	worded := json.Unmarshal(body, &answer) == nil && answer.Error != ""
	if !worded && strings.HasPrefix(response.Header.Get("Content-Type"), "text/plain") {
		answer.Error = fmt.Sprintf("%.300s", strings.TrimSpace(string(body)))
	}
	err := &Error{Status: response.StatusCode, Message: cmp.Or(answer.Error, http.StatusText(response.StatusCode)), worded: worded}
	if err.Status >= http.StatusInternalServerError || err.Status == http.StatusTooManyRequests {
		return outage.Mark(err)
	}
	return err
}
