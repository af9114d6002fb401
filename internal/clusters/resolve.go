package clusters

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/project"
	"github.com/hookd/hookd/internal/repourl"
)

// ErrUnknown means that no cluster is registered under a server or name, as opposed to one that cannot be used.
var ErrUnknown = errors.New("no such cluster is registered")

// Cluster is the connection to a registered cluster.
type Cluster struct {
	*kube.Cluster
	// Project is the project that the cluster's Secret is scoped to, if any.
	Name, Project string

	mu    sync.Mutex
	views map[string]*kube.Cluster // by user
}

// Impersonating returns a view of the cluster whose writes are made as user; for "" it is the cluster itself.
func (c *Cluster) Impersonating(user string) (*kube.Cluster, error) {
	if user == "" {
		return c.Cluster, nil
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if view := c.views[user]; view != nil {
		return view, nil
	}
	view, err := c.As(user)
	if err != nil {
		return nil, err
	}
	c.views[user] = view
	return view, nil
}

// Resolve returns the cluster that an app of the given project deploys to, without contacting it.
// The result is the same pointer until the cluster's settings change, and then the old one is closed.
// Whether the project may use the cluster is for its rules to say.
func (r *Registry) Resolve(dest v1alpha1.ApplicationDestination, projectName string) (*Cluster, error) {
	cluster, fresh, err := r.resolve(dest, cmp.Or(projectName, project.DefaultName))
	if fresh && r.config.OnConnect != nil {
		r.config.OnConnect(cluster.Cluster)
	}
	return cluster, err
}

func (r *Registry) resolve(dest v1alpha1.ApplicationDestination, projectName string) (cluster *Cluster, fresh bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	candidates, err := r.candidates(dest)
	if err != nil {
		return nil, false, err
	}
	e := slices.MinFunc(candidates, func(a, b *entry) int {
		return cmp.Or(cmp.Compare(a.distanceFrom(projectName), b.distanceFrom(projectName)), cmp.Compare(a.secret, b.secret))
	})
	if e.cluster != nil || e.err != nil {
		return e.cluster, false, e.err
	}
	e.cluster, err = r.connect(e)
	return e.cluster, err == nil, err
}

// candidates returns the entries, at least one and all for the same server, that a destination names.
func (r *Registry) candidates(dest v1alpha1.ApplicationDestination) ([]*entry, error) {
	switch {
	case dest.Server != "" && dest.Name != "":
		return nil, errors.New("spec.destination has both server and name; give one")
	case dest.Server == "" && dest.Name == "":
		return nil, errors.New("spec.destination has neither server nor name")
	case dest.Server != "":
		if found := r.byServer[strings.TrimRight(dest.Server, "/")]; len(found) > 0 {
			return found, nil
		}
		return nil, r.unknown("server", repourl.Redact(dest.Server))
	}
	found := r.byName[dest.Name]
	if len(found) == 0 {
		return nil, r.unknown("name", dest.Name)
	}
	if slices.ContainsFunc(found, func(e *entry) bool { return e.Server != found[0].Server }) {
		var servers []string
		for _, e := range found {
			servers = append(servers, e.Server)
		}
		slices.Sort(servers)
		return nil, fmt.Errorf("spec.destination.name %s is ambiguous: it names %s", dest.Name, strings.Join(slices.Compact(servers), " and "))
	}
	return found, nil
}

// unknown does not call a cluster unregistered while a Secret that has lost that key could be the one meant.
func (r *Registry) unknown(field, value string) error {
	if broken := r.byServer[""]; field == "server" && len(broken) > 0 {
		first := slices.MinFunc(broken, func(a, b *entry) int { return cmp.Compare(a.secret, b.secret) })
		return fmt.Errorf("spec.destination.server %s matches no usable cluster; %w", value, first.err)
	}
	return fmt.Errorf("spec.destination.%s %s: %w; add a cluster Secret in namespace %s", field, value, ErrUnknown, r.config.Namespace)
}

// distanceFrom ranks the Secrets of one server: a project's own, then shared ones, then other projects'.
func (e *entry) distanceFrom(projectName string) int {
	switch e.Project {
	case projectName:
		return 0
	case "":
		return 1
	}
	return 2
}

func (r *Registry) connect(e *entry) (_ *Cluster, err error) {
	config := r.config.Template
	config.Server, config.REST = e.Server, e.access.restConfig(e.Server, r.config.Local)
	config.Namespaces, config.ClusterResources = e.namespaces, e.clusterResources
	if plugin := e.access.plugin(); plugin != nil {
		login := &pluginLogin{plugin: plugin, timeout: pluginTimeout, lifetime: r.lifetime}
		if config.REST, err = login.wrap(config.REST); err != nil {
			return nil, fmt.Errorf("cluster %s: %w", e.Server, err)
		}
	}
	connection, err := kube.Connect(r.lifetime, config)
	if err != nil {
		return nil, err
	}
	return &Cluster{Cluster: connection, Name: e.Name, Project: e.Project, views: map[string]*kube.Cluster{}}, nil
}
