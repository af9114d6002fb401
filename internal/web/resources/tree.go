// Package resources shows what an Application has in its cluster: its objects, down to Pods, and their events.
//
// Whoever can edit an Application can also write its status, so the status only says where to look. An object
// is shown only if the project permits it and it carries the app's tracking annotation, or descends from one that does.
// Nothing of an object's data leaves this package.
package resources

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"
	"k8s.io/apimachinery/pkg/apis/meta/v1/unstructured"
	"k8s.io/apimachinery/pkg/runtime/schema"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/auth/memo"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/target"
)

const (
	readsAtOnce = 8
	// maxOwners bounds the objects of one app that are read to find their descendants.
	maxOwners = 200
)

// Node is one object.
type Node struct {
	Group     string `json:"group,omitempty"`
	Kind      string `json:"kind"`
	Namespace string `json:"namespace,omitempty"`
	Name      string `json:"name"`

	Sync            v1alpha1.SyncStatusCode   `json:"sync,omitempty"`
	Health          v1alpha1.HealthStatusCode `json:"health,omitempty"`
	Message         string                    `json:"message,omitempty"`
	Hook            bool                      `json:"hook,omitempty"`
	Wave            int64                     `json:"wave,omitempty"`
	RequiresPruning bool                      `json:"requiresPruning,omitempty"`

	CreatedAt time.Time `json:"createdAt,omitzero"`
	// Facts are short notes such as "2/3 ready".
	Facts    []string `json:"facts,omitempty"`
	Children []*Node  `json:"children,omitempty"`
	// Error says why the object or its descendants could not be read.
	Error string `json:"error,omitempty"`

	version string
	uid     types.UID // set once the object is known to be the app's
}

func (n *Node) key() kube.Key {
	return kube.Key{Group: n.Group, Kind: n.Kind, Namespace: n.Namespace, Name: n.Name}
}

// Tree is an app's objects.
type Tree struct {
	Nodes []*Node `json:"nodes"`
	// Warning says why the tree is less than complete.
	Warning string `json:"warning,omitempty"`
}

// Declared returns the objects that an app's status lists, with the hooks of its last sync.
func Declared(app *v1alpha1.Application) []*Node {
	nodes, seen := []*Node{}, map[kube.Key]bool{}
	add := func(node *Node) {
		if !seen[node.key()] {
			seen[node.key()], nodes = true, append(nodes, node)
		}
	}
	deferrals := operation.Deferrals(app.Status.OperationState)
	for _, r := range app.Status.Resources {
		node := &Node{
			Group: r.Group, version: r.Version, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Sync: r.Status,
			Hook: r.Hook, Wave: r.SyncWave, RequiresPruning: r.RequiresPruning,
		}
		if r.Health != nil {
			node.Health, node.Message = r.Health.Status, r.Health.Message
		}
		if reason := deferrals[node.key()]; r.RequiresPruning && reason != "" {
			node.Message = cmp.Or(node.Message, "The last sync left it, as "+reason)
		}
		add(node)
	}
	if state := app.Status.OperationState; state != nil && state.SyncResult != nil {
		for _, r := range state.SyncResult.Resources {
			if r.HookType != "" {
				add(&Node{Group: r.Group, version: r.Version, Kind: r.Kind, Namespace: r.Namespace, Name: r.Name, Hook: true})
			}
		}
	}
	slices.SortFunc(nodes, func(a, b *Node) int {
		return cmp.Or(cmp.Compare(a.Wave, b.Wave), cmp.Compare(rank(a), rank(b)), strings.Compare(a.Kind, b.Kind), a.key().Compare(b.key()))
	})
	return nodes
}

// rank puts workloads, which people look for first, before the rest.
func rank(n *Node) int {
	if _, ok := offspring[n.key().GroupKind()]; ok {
		return 0
	}
	return 1
}

// walk is one look at an app's cluster.
type walk struct {
	*target.Binding
	lists *memo.Memo[map[types.UID][]*descendant]
}

// Read returns an app's tree. A failed read marks its node and leaves the rest standing.
func Read(ctx context.Context, binding *target.Binding) Tree {
	w := walk{binding, memo.New[map[types.UID][]*descendant](4*maxOwners, 10*time.Second)}
	tree := Tree{Nodes: Declared(binding.App)}
	var group errgroup.Group
	group.SetLimit(readsAtOnce)
	owners := 0
	for _, node := range tree.Nodes {
		if len(kindsBelow(node.key().GroupKind())) == 0 && !node.key().Is(kube.Pod) {
			continue
		}
		if owners++; owners > maxOwners {
			tree.Warning = "This application has too many workloads to show the Pods of them all."
			break
		}
		group.Go(func() error {
			if err := w.expand(ctx, node); err != nil {
				node.Error = err.Error()
			}
			return nil
		})
	}
	_ = group.Wait() // failures are on the nodes
	return tree
}

func (w walk) expand(ctx context.Context, node *Node) error {
	object, err := w.own(ctx, node)
	if object == nil {
		return err
	}
	describe(node, object)
	return w.descend(ctx, node, selectorOf(object))
}

// own reads a declared object, and returns nil unless it is the app's.
func (w walk) own(ctx context.Context, node *Node) (*unstructured.Unstructured, error) {
	if err := w.Permits(node.key()); err != nil {
		return nil, err
	}
	kind, err := w.Cluster.Type(ctx, schema.GroupVersionKind{Group: node.Group, Version: node.version, Kind: node.Kind}, time.Now().Add(-time.Minute))
	if errors.Is(err, kube.ErrUnknownKind) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	object, err := w.Cluster.Read(ctx, kind.GroupVersion().WithResource(kind.Resource), node.Namespace, node.Name)
	if object == nil {
		return nil, err
	}
	installation, marked := object.GetLabels()[kube.InstallationLabel]
	if kube.TrackedBy(object.GetAnnotations()[kube.TrackingAnnotation], node.key()) != w.ID || marked && installation != w.Cluster.Installation() {
		return nil, nil
	}
	return object, nil
}
