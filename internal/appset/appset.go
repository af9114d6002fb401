// Package appset keeps the Applications of each ApplicationSet equal to what it generates.
//
// A set changes nothing unless all of its generators have succeeded, touches only Applications that are
// its own or nobody's, and creates and updates before it deletes. A pass costs what changed since the last.
package appset

import (
	"context"
	"sync"
	"time"

	"go.uber.org/zap"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/credentials"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/queue"
	"github.com/hookd/hookd/internal/store"
)

// The annotations that matter to sets.
const (
	// RefreshAnnotation on a set makes it run its generators afresh, and is then removed.
	RefreshAnnotation = "argocd.argoproj.io/application-set-refresh"
	// pausedBySetAnnotation marks a pause that came from the template, and so ends when it leaves the template.
	pausedBySetAnnotation = "hookd.io/paused-by-set"
)

const requestTimeout = 45 * time.Second

// Parse returns a set's generator, or why the controller would refuse its spec. It runs nothing.
func Parse(set *v1alpha1.ApplicationSet) (*generate.Generator, error) {
	v := parseVersion(set)
	return v.generator, v.err
}

// Planner records what git generators read. *planner.Planner is one.
type Planner interface {
	Begin(planner.Reader) *planner.Session
	Current(id string) bool
	Declare(id string, repoURLs []string)
	Forget(id string)
}

// Clusters knows the destinations. *clusters.Registry is one.
type Clusters interface {
	generate.Clusters
	Resolve(destination v1alpha1.ApplicationDestination, project string) (*clusters.Cluster, error)
}

// Projects knows the AppProjects. *project.Store is one.
type Projects interface {
	Get(name string) (*project.Rules, error)
}

// Config connects a Controller to the rest of hookd. Its funcs must not block, nor write through Apps.
type Config struct {
	Client dynamic.Interface
	// Namespace is where sets are watched; empty means everywhere.
	Namespace string
	Names     appspec.Names
	Apps      *store.Cache[v1alpha1.Application]
	Planner   Planner
	Clusters  Clusters
	Projects  Projects
	// Repositories has the Secrets that add their URLs to a project's sources, and the CAs of git hosts. It may be nil.
	Repositories *credentials.Store
	// InstanceLabel returns the label by which Argo CD may have tracked an app that another deploys.
	InstanceLabel func() string

	// Enqueue and EnqueueAfter lead to Handle, which must not run twice at once for one ID.
	// Enqueue is also given the jobs of apps that ForbidsAutoSync has held back, when its answer may have changed.
	Enqueue      func(queue.Job)
	EnqueueAfter func(queue.Job, time.Duration)

	// OnSpecChange hears of a set that is new or has a new spec, before its job is queued. It may be nil.
	OnSpecChange func(id string)

	// AllowsNamespace admits sets outside the control namespace. Nil admits none.
	AllowsNamespace func(namespace string) bool
	// Reconciles reports whether this replica handles the jobs of a set, given its ID. Nil means all of them.
	Reconciles func(id string) bool
	// Unsettled is true while a change has woken an app and its status does not show that yet. Nil means never.
	Unsettled func(appID string) bool
	Log       *zap.Logger
}

// Controller reconciles ApplicationSets.
type Controller struct {
	config Config
	sets   *store.Cache[v1alpha1.ApplicationSet]

	mu     sync.Mutex
	states map[string]*state // by ID
}

// New lists the sets and follows them until ctx ends. Call EnqueueAll for their first passes.
// If the ApplicationSet CRD is missing, apierrors.IsNotFound holds for the error.
func New(ctx context.Context, config Config) (*Controller, error) {
	if config.Log == nil {
		config.Log = zap.NewNop()
	}
	c := &Controller{config: config, states: map[string]*state{}}
	opened := make(chan struct{})
	defer close(opened)
	var err error
	c.sets, err = store.Open(ctx, store.Config[v1alpha1.ApplicationSet]{
		Client: config.Client, Resource: v1alpha1.ApplicationSetResource, Namespace: config.Namespace, Log: config.Log,
		OnChange: func(before, after *v1alpha1.ApplicationSet) {
			<-opened // The job must find c.sets.
			c.setChanged(before, after)
		},
	})
	if err != nil {
		return nil, err
	}
	return c, nil
}

// manages reports whether a set is hookd's to act on.
func (c *Controller) manages(set *v1alpha1.ApplicationSet) bool {
	if set == nil || appspec.SkipsReconcile(set) {
		return false
	}
	return !c.isTenant(set) || c.config.AllowsNamespace != nil && c.config.AllowsNamespace(set.Namespace)
}

// ownerOf returns the managed set that controls an app, or nil.
func (c *Controller) ownerOf(app *v1alpha1.Application) *v1alpha1.ApplicationSet {
	if app == nil {
		return nil
	}
	ref := appspec.SetOf(app)
	if ref == nil {
		return nil
	}
	if set := c.sets.Get(app.Namespace, ref.Name); c.manages(set) && set.UID == ref.UID {
		return set
	}
	return nil
}
