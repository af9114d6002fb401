package review

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/claims"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/prune"
)

// addRemovedApps adds the apps that only base has.
func (c *comparison) addRemovedApps(plan *Plan) {
	hidden := 0
	for _, was := range c.base.sorted() {
		switch {
		case c.head.apps[was.id] != nil:
		case c.base.descends(origin{app: was.id}, func(o origin) bool { return c.head.unknown[o] }):
			hidden++
		default:
			plan.Apps = append(plan.Apps, c.removedApp(was))
		}
	}
	if hidden > 0 {
		c.head.note("", fmt.Sprintf("%d applications of base are left out: what declares them could not be read in full at head, so they may or may not be deleted", hidden))
	}
}

func (c *comparison) removedApp(was *app) App {
	if _, known := c.removed[was.id]; !known {
		c.removed[was.id] = c.describeRemoved(was)
	}
	return c.removed[was.id]
}

func (c *comparison) describeRemoved(was *app) App {
	result := App{Name: was.id, State: Deleted, Diff: c.diff(was.manifest, nil), Changes: []Change{}}
	if was.err != nil {
		result.Warnings = []string{"it does not render at base, so the objects that may be deleted with it are not listed"}
		return result
	}
	goes, why := c.fate(origin{app: was.id})
	cascades := slices.ContainsFunc(was.Finalizers, appspec.Cascades)
	if why != "" {
		result.Warnings = []string{why}
	}
	for _, o := range was.objects.Resources {
		change, listed := c.departure(was, nil, o)
		switch {
		case !listed:
			continue
		case !goes:
			change = changeOf(o.Key, Keep, "its application stays in the cluster")
		case !cascades:
			change = changeOf(o.Key, Keep, "its application has no resources finalizer")
		}
		result.Changes = append(result.Changes, change)
	}
	return result
}

// fate says whether an app or set that has left git also leaves the cluster, and on what terms.
func (c *comparison) fate(self origin) (goes bool, why string) {
	parent := c.base.parents[self]
	if parent.file != "" {
		return true, "no parent deletes " + self.String() + ": this happens once someone deletes it from the cluster"
	}
	if parent.set != "" {
		is := c.head.sets[parent.set]
		switch {
		case !cmp.Or(is, c.base.sets[parent.set]).deletes():
			return false, parent.String() + " does not delete applications"
		case is == nil:
			return c.fate(parent)
		case is.empty:
			return true, "a generator of " + parent.String() + " now finds nothing, so the deletion may wait for approval"
		}
		return true, ""
	}
	was, is := c.base.apps[parent.app], c.head.apps[parent.app]
	if was.err != nil {
		return true, ""
	}
	changes := []Change{}
	if is == nil {
		changes = c.removedApp(was).Changes
	} else if o := was.objects.Find(c.keyOf(self)); o != nil && is.err == nil {
		change, _ := c.departure(was, is, o)
		changes = append(changes, change)
	}
	i := slices.IndexFunc(changes, func(change Change) bool { return change.Key() == c.keyOf(self) })
	if i < 0 || changes[i].Reason == "" {
		return true, ""
	}
	return changes[i].Action == Delete, fmt.Sprintf("%s, in %s: %s", self, parent, changes[i].Reason)
}

func (c *comparison) keyOf(o origin) kube.Key {
	key := kube.Key{Group: v1alpha1.Group, Kind: v1alpha1.ApplicationKind}
	if o.set != "" {
		key.Kind = v1alpha1.ApplicationSetKind
	}
	key.Namespace, key.Name = c.names.Split(o.app + o.set)
	return key
}

// departure says what becomes of an object that an app no longer declares; is is nil if the whole app goes.
// An object that moves is listed only under the app that takes it.
func (c *comparison) departure(was, is *app, o *desired.Object) (_ Change, listed bool) {
	at := place{was.cluster(), o.Key}
	if taker := c.after[at]; taker != nil {
		earlier := c.base.apps[taker.id]
		shared := earlier != nil && earlier.err == nil && earlier.cluster() == at.cluster && earlier.objects.Find(o.Key) != nil
		return changeOf(o.Key, Keep, "application "+taker.id+" declares it too"), shared
	}
	switch {
	case o.Implied:
		return changeOf(o.Key, Keep, "a namespace made by CreateNamespace is never deleted"), true
	case is != nil && is.cluster() != at.cluster:
		return changeOf(o.Key, Keep, "it is left behind in the former destination cluster"), true
	}
	own := o.Directives.Options
	facts := prune.Facts{
		Key: o.Key, Cause: prune.Cascade, Options: cmp.Or(is, was).spec.Options.With(own), Own: own,
		Standing: claims.Standing{Failing: c.failing, Occupant: c.occupants[at]},
	}
	if is != nil {
		facts.Cause = is.pruneCause()
	}
	verdict := prune.Judge(facts)
	switch {
	case verdict.Action == prune.Keep, verdict.Action == prune.Defer && !verdict.NeedsApproval:
		return changeOf(o.Key, Keep, verdict.Reason), true
	case facts.Cause == prune.Automated && len(is.objects.Resources) == 0 && !is.spec.Automated.AllowEmpty:
		return changeOf(o.Key, Keep, "automated sync does not empty an application without allowEmpty"), true
	}
	change := changeOf(o.Key, Delete, verdict.Reason)
	change.Diff = c.diff(manifestOf(o), nil)
	return change, true
}

func (a *app) pruneCause() prune.Cause {
	if a.spec.PrunesItself() {
		return prune.Automated
	}
	return prune.Unasked
}
