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

// inputs is a session in which, as in Argo CD, a chart's dependencies need no entry in sourceRepos. Without one
// they are fetched with no credentials. A value file does need one, or a chart could publish any address that hookd reaches.
type inputs struct {
	*planner.Session
	binding *Binding
}

func (in inputs) Artifact(ctx context.Context, ref artifact.Ref) (*artifact.Artifact, error) {
	ref.Anonymous = ref.ForChart && ref.Chart != "" && strings.Contains(ref.RepoURL, "://") &&
		errors.Is(in.binding.Project.PermitsSourceOr(ref.RepoURL, in.binding.scopedRepos), project.ErrUnlisted)
	found, err := in.Session.Artifact(ctx, ref)
	if err != nil && ref.Anonymous && !outage.Is(err) {
		err = fmt.Errorf("%w (no Secret was used, since the project's spec.sourceRepos does not list it)", err)
	}
	return found, err
}
