package commitstatus

import (
	"cmp"
	"context"
	"fmt"
	"sync"
	"time"

	"golang.org/x/time/rate"

	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/forge"
)

// host is one git host and the commits that are followed on it. One goroutine works through them, so that a slow
// host holds up nothing else.
type host struct {
	limiter *rate.Limiter
	wake    chan struct{}

	mu      sync.Mutex
	commits map[commitKey]*commit
	// resumes are the refs whose earlier statuses have yet to be checked.
	resumes []news

	// These belong to the host's goroutine.
	client     forge.Client
	clientOf   credentials.Credential
	quietUntil time.Time
}

func newHost(kind forge.Kind) *host {
	limiter := rate.NewLimiter(5, 50)
	if kind == forge.GitHub {
		// GitHub allows 80 creations a minute and 500 an hour.
		limiter = rate.NewLimiter(rate.Every(8*time.Second), 50)
	}
	return &host{limiter: limiter, wake: make(chan struct{}, 1), commits: map[commitKey]*commit{}}
}

// hasToSpare reports whether a pending status can be afforded. Final ones come first.
func (h *host) hasToSpare() bool { return h.limiter.Tokens() > float64(h.limiter.Burst())/2 }

// connect returns a client with the login, proxy and certificates that the repository's Secret has now.
func (p *Poster) connect(ctx context.Context, h *host, repo repository) (forge.Client, error) {
	address := repo.target.root.String() + "/" + repo.name
	login, err := p.config.Logins.For(ctx, address, "")
	if err != nil {
		return nil, err
	}
	token := cmp.Or(login.BearerToken, login.Password)
	if token == "" {
		return nil, fmt.Errorf("no repository or repo-creds Secret without a project has a token or a GitHub App for %s", address)
	}
	if login == h.clientOf {
		return h.client, nil
	}
	client, err := forge.New(forge.Config{Kind: repo.target.kind, API: repo.target.root.String(), Token: token, Connection: login})
	if err == nil {
		h.client, h.clientOf = client, login
	}
	return client, err
}
