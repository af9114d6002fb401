package forge

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/slot"
)

const (
	requestTimeout = time.Minute
	// maxAnswer is several times a full page of GitHub's pull requests, the largest thing that is asked for.
	maxAnswer    = 32 << 20
	maxRedirects = 5
)

// api sends requests to one host.
type api struct {
	base  *url.URL
	http  *http.Client
	login login
	// limit is the last rate limit that was hit. Hosts ban clients that keep asking.
	limit atomic.Pointer[RateLimitError]
}

// request is one call. Its path is escaped, and relative to the API's root.
type request struct {
	// repo says which installation of a GitHub App to act as.
	repo         string
	method, path string
	query        url.Values
	body         map[string]string
}

func newAPI(config Config, base *url.URL) (*api, error) {
	login, err := newLogin(config, base)
	if err != nil {
		return nil, err
	}
	client, err := config.Connection.HTTPClient()
	if err != nil {
		return nil, err
	}
	return &api{base: base, http: &http.Client{Transport: client.Transport, CheckRedirect: checkRedirect}, login: login}, nil
}

// redirectError is a redirect that is not followed. Waiting does not mend it.
type redirectError string

func (e redirectError) Error() string { return string(e) }

// checkRedirect follows a renamed repository. Another origin would get no token, and so might answer with less.
func checkRedirect(next *http.Request, via []*http.Request) error {
	switch {
	case len(via) > maxRedirects:
		return redirectError("too many redirects")
	case !credentials.SameOrigin(via[0].URL, next.URL):
		return redirectError(fmt.Sprintf("refusing a redirect to %s://%s; if the API is there, configure that URL", next.URL.Scheme, next.URL.Host))
	case next.Method != via[0].Method:
		return redirectError("the repository has moved; use its new name")
	}
	return nil
}

// call decodes a successful answer into answer, unless that is nil.
func (a *api) call(ctx context.Context, r request, answer any) (http.Header, error) {
	r.method = cmp.Or(r.method, http.MethodGet)
	header, err := a.exchange(ctx, r, answer)
	if err != nil {
		return nil, a.describe(r, err)
	}
	return header, nil
}

func (a *api) describe(r request, err error) error {
	return fmt.Errorf("%s %s%s: %w", cmp.Or(r.method, http.MethodGet), a.base, r.path, err)
}

func (a *api) exchange(ctx context.Context, r request, answer any) (http.Header, error) {
	if limit := a.limit.Load(); limit != nil && time.Now().Before(limit.RetryAt) {
		return nil, outage.Mark(limit)
	}
	token, err := a.login(ctx, r.repo)
	if err != nil {
		return nil, err
	}
	defer slot.Yield(ctx)()
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	outgoing, err := a.prepare(ctx, r, token)
	if err != nil {
		return nil, err
	}
	response, err := a.http.Do(outgoing)
	if refused, ok := errors.AsType[redirectError](err); ok {
		return nil, refused
	}
	if err != nil {
		return nil, credentials.ClassifyError(err)
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode >= http.StatusMultipleChoices {
		return nil, a.refusal(response, token)
	}
	return response.Header, decode(response.Body, answer)
}

func (a *api) prepare(ctx context.Context, r request, token string) (*http.Request, error) {
	var body []byte
	if r.body != nil {
		body, _ = json.Marshal(r.body) // a map of strings always encodes
	}
	outgoing, err := http.NewRequestWithContext(ctx, r.method, a.base.String()+r.path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	outgoing.URL.RawQuery = r.query.Encode()
	outgoing.Header.Set("User-Agent", "hookd")
	outgoing.Header.Set("Accept", "application/json")
	if body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
	}
	if token != "" {
		outgoing.Header.Set("Authorization", "Bearer "+token)
	}
	return outgoing, nil
}

func decode(body io.Reader, answer any) error {
	if answer == nil {
		_, _ = io.CopyN(io.Discard, body, maxRefusal) // so that the connection can be used again
		return nil
	}
	data, err := io.ReadAll(io.LimitReader(body, maxAnswer+1))
	switch {
	case err != nil:
		return outage.Mark(fmt.Errorf("reading the answer: %w", err))
	case len(data) > maxAnswer:
		return fmt.Errorf("the answer is larger than %d MiB", maxAnswer>>20)
	case json.Unmarshal(data, answer) != nil:
		return errNotTheAPI
	}
	return nil
}

// exists turns the answer to a request for one thing into whether it is there.
func (a *api) exists(ctx context.Context, r request) (bool, error) {
	_, err := a.call(ctx, r, nil)
	if errors.Is(err, ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// escapePath escapes each segment of a name. It refuses one that could lead to another endpoint.
func escapePath(what, name string) (string, error) {
	segments := strings.Split(name, "/")
	for i, segment := range segments {
		if segment == "" || segment == "." || segment == ".." {
			return "", fmt.Errorf("%s %q is empty or has an empty, . or .. part", what, name)
		}
		segments[i] = url.PathEscape(segment)
	}
	return strings.Join(segments, "/"), nil
}
