// Package target works out what an Application stands for: the cluster and project that it is bound to,
// and the objects that it renders there. The worker and the command line share it, so they cannot disagree.
package target

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"

	"k8s.io/apimachinery/pkg/runtime/schema"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/apply"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/diff"
	"github.com/hookd/hookd/internal/digest"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/render"
	"github.com/hookd/hookd/internal/settings"
)

// Projects finds the rules of a project.
type Projects interface {
	Get(name string) (*project.Rules, error)
}

// Resolver binds and renders Applications.
type Resolver struct {
	Names    appspec.Names
	Key      digest.Key
	Projects Projects
	Clusters *clusters.Registry
	Planner  *planner.Planner
	Renderer *render.Pool
	Pinned   Pinned
	// Settings returns what argocd-cm says. Nil means that there is none.
	Settings func() *settings.Settings
	// Repositories may be nil.
	Repositories *credentials.Store
}

// invalid marks a fault of the Application itself, as opposed to one of what it renders.
type invalid struct{ error }

func (i invalid) Unwrap() error { return i.error }

// IsInvalid reports whether an error is an InvalidSpecError rather than a ComparisonError.
func IsInvalid(err error) bool {
	return errors.As(err, new(invalid)) || errors.As(err, new(render.UnsupportedError)) || errors.Is(err, desired.ErrNoNamespace)
}

// Binding is an Application together with its project and cluster.
type Binding struct {
	App         *v1alpha1.Application
	ID          string
	Project     *project.Rules
	Cluster     *clusters.Cluster
	Destination project.Destination
	Writer      apply.Writer
	// Refusal is why the project does not allow the app where it is, or where it deploys to.
	Refusal error

	key      digest.Key
	settings *settings.Settings
	// scopedRepos are the repositories whose Secrets name the project.
	scopedRepos []string
}

// Bind finds an app's cluster and project. It does no I/O.
func (r *Resolver) Bind(app *v1alpha1.Application) (*Binding, error) {
	b := &Binding{App: app, ID: r.Names.ID(app), key: r.Key, scopedRepos: r.Repositories.ScopedTo(ProjectOf(app))}
	if b.settings = settings.Defaults(); r.Settings != nil {
		b.settings = r.Settings()
	}
	if b.settings.Err != nil {
		return nil, invalid{b.settings.Err}
	}
	var err error
	if b.Cluster, err = r.Clusters.Resolve(app.Spec.Destination, app.Spec.Project); err != nil {
		return nil, invalid{err}
	}
	if b.settings.LocalClusterDisabled && b.Cluster.Server() == clusters.LocalServer {
		return nil, invalid{errors.New("spec.destination is the local cluster, which cluster.inClusterEnabled in argocd-cm turns off")}
	}
	if b.Project, err = r.Projects.Get(ProjectOf(app)); err != nil {
		return nil, invalid{err}
	}
	namespace := app.Spec.Destination.Namespace
	b.Destination = project.Destination{Server: b.Cluster.Server(), Name: b.Cluster.Name, Namespace: namespace, ClusterProject: b.Cluster.Project}
	if refusal := errors.Join(b.Project.PermitsAppIn(app.Namespace), b.Project.PermitsDestination(b.Destination)); refusal != nil {
		b.Refusal = invalid{refusal}
	}
	b.Writer = apply.Writer{Cluster: b.Cluster.Cluster, App: b.ID, Namespace: namespace, Partition: strconv.Itoa(queue.Partition(b.ID))}
	if b.Refusal != nil {
		return b, nil //nolint:nilerr // a refused app is still bound, so that it can be deleted
	}
	user, err := b.Project.ServiceAccount(app, b.Destination)
	if err == nil {
		b.Writer.Cluster, err = b.Cluster.Impersonating(user)
	}
	if err != nil {
		return nil, invalid{err}
	}
	return b, nil
}

// SameTerms reports whether the destination, the settings and all that the project permits are as they were for an earlier binding.
func (b *Binding) SameTerms(earlier *Binding) bool {
	return b.Destination == earlier.Destination && b.Project == earlier.Project && b.settings == earlier.settings &&
		slices.Equal(b.scopedRepos, earlier.scopedRepos)
}

// ProjectOf returns the name of an app's project.
func ProjectOf(app *v1alpha1.Application) string {
	return cmp.Or(app.Spec.Project, project.DefaultName)
}

// Spec checks that the app may be synced at all, and reads its policies.
func (b *Binding) Spec() (*appspec.Spec, error) {
	if b.Refusal != nil {
		return nil, b.Refusal
	}
	spec, err := appspec.Parse(b.App)
	if err != nil {
		return nil, invalid{err}
	}
	return spec, nil
}

// Permits says why the app may not touch an object.
func (b *Binding) Permits(key kube.Key) error {
	if b.Refusal != nil {
		return b.Refusal
	}
	if err := b.Project.PermitsObject(b.Destination, key); err != nil {
		return err
	}
	return b.Cluster.Permits(key)
}

func (b *Binding) excludes(kind schema.GroupKind) bool {
	return b.settings.Excludes(kind, b.Destination.Server)
}

// Place names where the app deploys to.
func (b *Binding) Place() string {
	return fmt.Sprintf("%s %s", b.Destination.Server, b.Destination.Namespace)
}

// CompareInput returns the terms on which a set is compared with the app's cluster.
// keeps reports whether another app exists and declares an object.
func (b *Binding) CompareInput(spec *appspec.Spec, set *desired.Set, keeps func(app string, key kube.Key) bool) compare.Input {
	return compare.Input{
		Writer: b.Writer, Set: set, Inventory: b.App.Status.Resources, Key: b.key,
		InstanceLabel: b.settings.InstanceLabel, Excludes: b.excludes,
		Ignore: slices.Concat(spec.Ignore, b.settings.Ignore), Options: spec.Options, Permits: b.Permits, Keeps: keeps,
		Predecessors: diff.Predecessors{None: spec.Options.KeepClientSideManagers, Also: b.App.Annotations[appspec.MigrationManagerAnnotation]},
	}
}
