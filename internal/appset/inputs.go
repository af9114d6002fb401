package appset

import (
	"context"
	"errors"
	"io/fs"
	"time"

	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/forge"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/planner"
)

// SessionGit is a generate.Git that reads through a planner's session.
type SessionGit struct{ Session *planner.Session }

// Open implements generate.Git.
func (g SessionGit) Open(ctx context.Context, repoURL, revision string) (fs.FS, error) {
	tree, err := g.Session.Git(ctx, repoURL, revision, "")
	if err != nil {
		return nil, err
	}
	return tree, nil
}

// generate returns what the generators yield, running them only if that may have changed.
func (p *pass) generate(ctx context.Context) *outcome {
	if p.err != nil {
		p.config.Planner.Forget(p.job.App)
		return &outcome{err: p.err}
	}
	last := p.outcome.Load()
	if notBefore, needed := p.freshness(last); needed {
		p.state.catchingUp.Store(!p.config.Planner.Current(p.job.App))
		defer p.state.catchingUp.Store(false)
		last = p.runGenerators(ctx, notBefore, last)
		p.outcome.Store(last)
	}
	p.at(last.due)
	return last
}

// freshness says whether the generators must run, and how recent a fetch they need then.
func (p *pass) freshness(last *outcome) (notBefore time.Time, needed bool) {
	outdated := p.state.outdated.Swap(false)
	_, refresh := p.set.Annotations[RefreshAnnotation]
	switch now := time.Now(); {
	case last != nil && !last.due.IsZero() && !now.Before(last.due), p.job.Delivery != "" && p.facts.UsesPullRequests():
		return now, true
	case last == nil || refresh:
		return p.seenAt, true
	}
	return time.Time{}, outdated || !p.config.Planner.Current(p.job.App)
}

func (p *pass) runGenerators(ctx context.Context, notBefore time.Time, last *outcome) *outcome {
	p.config.Planner.Declare(p.job.App, p.facts.GitURLs)
	session := p.config.Planner.Begin(planner.Reader{App: p.job.App, Project: p.facts.Project, NotBefore: notBefore, Permit: p.permit})
	defer session.Close()
	defer p.state.hosts.Sweep()
	var result generate.Result
	visible, err := p.visibleClusters()
	if err == nil {
		result, err = p.generator.Run(ctx, generate.Sources{Git: SessionGit{session}, Clusters: visible, Forges: p.state.hosts})
	}
	next := &outcome{result: result, err: err}
	var limited *forge.RateLimitError
	switch {
	case err == nil && result.Poll > 0:
		next.due = time.Now().Add(result.Poll)
		// A run on the mirror as it was does not count as a poll.
		if notBefore.IsZero() && last.err == nil && !last.due.IsZero() {
			next.due = last.due
		}
	case err == nil:
	case errors.As(err, &limited):
		next.due = time.Now().Add(max(time.Until(limited.RetryAt), firstRetry))
	default:
		if last != nil {
			next.failures = last.failures
		}
		next.due = time.Now().Add(backoff(next.failures, outage.Is(err)))
		next.failures++
	}
	return next
}
