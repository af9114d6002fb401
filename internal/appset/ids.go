package appset

import (
	"context"
	"strings"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
)

// idPrefix tells the IDs of sets from those of Applications.
const idPrefix = "set:"

// ID returns the name by which jobs and the planner know a set.
func ID(names appspec.Names, namespace, name string) string {
	return idPrefix + names.Join(namespace, name)
}

// SplitID is the inverse of ID.
func SplitID(names appspec.Names, id string) (namespace, name string) {
	return names.Split(strings.TrimPrefix(id, idPrefix))
}

// Owns reports whether the ID of a job or of a planner's reader is a set's.
func Owns(id string) bool { return strings.HasPrefix(id, idPrefix) }

func (c *Controller) id(set *v1alpha1.ApplicationSet) string {
	return ID(c.config.Names, set.Namespace, set.Name)
}

// IDs returns the job IDs of the sets that this installation manages.
func (c *Controller) IDs() (ids []string) {
	for _, set := range c.sets.List() {
		if c.manages(set) {
			ids = append(ids, c.id(set))
		}
	}
	return ids
}

// Get returns the set with an ID, or nil. It is shared, and must not be changed.
func (c *Controller) Get(id string) *v1alpha1.ApplicationSet {
	return c.sets.Get(SplitID(c.config.Names, id))
}

// Exists reports whether an ID is that of a set which this installation manages.
func (c *Controller) Exists(id string) bool { return c.manages(c.Get(id)) }

// CatchUp waits until sets have been seen up to a resource version.
func (c *Controller) CatchUp(ctx context.Context, resourceVersion string) error {
	return c.sets.CatchUp(ctx, resourceVersion)
}
