package target

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/hookd/hookd/internal/artifact"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/project"
)

// permitsSource says why an app may not read a repository, given by its URL or by its Secret's name.
func (r *Resolver) permitsSource(b *Binding, nameOrURL string) error {
	url, err := r.Repositories.ResolveName(nameOrURL, ProjectOf(b.App))
	if err != nil {
		return err
	}
	if err := b.Project.PermitsSourceOr(url, b.scopedRepos); err != nil {
		return invalid{err}
	}
	return nil
}

// Inputs is a planner's session that reads what an app's project permits.
type Inputs struct {
	*planner.Session
	binding *Binding
}

// Begin opens the inputs of one render. The caller closes them.
func (r *Resolver) Begin(b *Binding, request Request) Inputs {
	return Inputs{binding: b, Session: r.Planner.Begin(planner.Reader{
		App: b.ID, Project: ProjectOf(b.App), NotBefore: request.NotBefore, Detached: request.Detached,
		Permit: func(repoURL string) error { return r.permitsSource(b, repoURL) },
	})}
}

// Artifact asks no entry in sourceRepos of a chart's dependencies, as in Argo CD, but without one fetches them with
// no credentials. A value file does need one, or a chart could publish any address that hookd reaches.
func (in Inputs) Artifact(ctx context.Context, ref artifact.Ref) (*artifact.Artifact, error) {
	ref.Anonymous = ref.ForChart && ref.Chart != "" && strings.Contains(ref.RepoURL, "://") &&
		errors.Is(in.binding.Project.PermitsSourceOr(ref.RepoURL, in.binding.scopedRepos), project.ErrUnlisted)
	found, err := in.Session.Artifact(ctx, ref)
	if err != nil && ref.Anonymous && !outage.Is(err) {
		err = fmt.Errorf("%w (no Secret was used, since the project's spec.sourceRepos does not list it)", err)
	}
	return found, err
}
