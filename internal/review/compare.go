package review

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"time"

	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/kube"
)

// comparison sets two sides against each other.
type comparison struct {
	names      appspec.Names
	base, head *side
	// before and after give an app that declares each object.
	before, after map[place]*app
	// occupants gives, for each Namespace, an app that has objects in it at head.
	occupants map[place]string
	// failing is an affected app that does not render at head, and so may have taken over any object.
	failing string
	// removed remembers the apps that only base has, since each of their children asks about them.
	removed map[string]App
	// err is the first failure to make a diff.
	err error
}

// place is an object in one cluster.
type place struct {
	cluster string
	kube.Key
}

func (a *app) cluster() string {
	if destination := a.Spec.Destination; destination.Name != clusters.LocalName {
		return cmp.Or(destination.Name, destination.Server)
	}
	return clusters.LocalServer
}

func newComparison(names appspec.Names, base, head *side) *comparison {
	c := &comparison{
		names: names, base: base, head: head, before: base.declarers(), after: head.declarers(),
		occupants: map[place]string{}, removed: map[string]App{},
	}
	for at, a := range c.after {
		namespace := place{at.cluster, kube.Key{Kind: kube.Namespace.Kind, Name: at.Namespace}}
		c.occupants[namespace] = max(c.occupants[namespace], a.id)
	}
	for _, a := range head.sorted() {
		if was := base.apps[a.id]; a.err != nil && (was == nil || was.rendering != a.rendering) {
			c.failing = a.id
		}
	}
	return c
}

func (s *side) declarers() map[place]*app {
	declarers := map[place]*app{}
	for _, a := range s.sorted() {
		if a.err == nil {
			for _, o := range a.objects.Resources {
				declarers[place{a.cluster(), o.Key}] = a
			}
		}
	}
	return declarers
}

func (c *comparison) plan() (*Plan, error) {
	plan := &Plan{Base: c.base.commit, Head: c.head.commit, Apps: []App{}}
	for _, is := range c.head.sorted() {
		was := c.base.apps[is.id]
		same := was != nil && was.rendering == is.rendering
		if is.err != nil {
			c.reportFailure(is, same)
		} else if same {
			plan.Unaffected++
		} else if app := c.changedApp(was, is); app.Diff != "" || len(app.Changes) > 0 || was == nil || was.err != nil {
			plan.Apps = append(plan.Apps, app)
		} else {
			plan.Unaffected++
		}
	}
	c.addRemovedApps(plan)
	c.notePartialSets()
	for _, app := range plan.Apps {
		slices.SortStableFunc(app.Changes, func(a, b Change) int { return a.Action.rank() - b.Action.rank() })
	}
	slices.SortFunc(plan.Apps, func(a, b App) int { return cmp.Or(a.rank()-b.rank(), cmp.Compare(a.Name, b.Name)) })
	plan.Failures, plan.Notes = append([]Remark{}, c.head.failures...), slices.Compact(c.head.notes)
	return plan, c.err
}

func (a App) rank() int {
	if len(a.Changes) > 0 && a.Changes[0].Action.Destroys() {
		return a.Changes[0].Action.rank()
	}
	return len(actions)
}

func (c *comparison) reportFailure(a *app, atBaseToo bool) {
	self := origin{app: a.id}
	switch {
	case atBaseToo && a.beyondReach:
		c.head.note(self.String(), "it was not checked, as its source could not be fetched: "+a.err.Error())
	case atBaseToo:
		c.head.fail(self, fmt.Errorf("%w (it fails at base too)", a.err))
	default:
		c.head.fail(self, a.err)
	}
}

func (c *comparison) changedApp(was, is *app) App {
	result := App{Name: is.id, State: Changed}
	self := origin{app: is.id}
	switch {
	case was == nil:
		result.State, result.Diff = New, c.diff(nil, is.manifest)
		if c.head.descends(self, func(o origin) bool { return c.base.unknown[o] }) {
			result.Warnings = append(result.Warnings, "what declares it could not be read in full at base, so it may exist already")
		}
	case was.err != nil:
		result.Diff = c.diff(was.manifest, is.manifest)
		result.Warnings = append(result.Warnings, "it does not render at base, so all its objects show as new and no deletion can be foreseen")
	default:
		result.Diff = c.diff(was.manifest, is.manifest)
	}
	if parent := c.head.sets[c.head.parents[self].set]; was != nil && result.Diff != "" && parent != nil && !parent.updates() {
		result.Warnings = append(result.Warnings, "its ApplicationSet does not update applications, so this edit of it will not take effect")
	}
	if was == nil || was.err != nil {
		was = &app{Application: is.Application, rendering: &rendering{objects: &desired.Set{}}}
	}
	var err error
	if result.Changes, err = c.changes(was, is); err != nil {
		c.head.fail(self, fmt.Errorf("a sync would be refused: %w", err))
	}
	result.Warnings = append(result.Warnings, is.warnings()...)
	return result
}

func (a *app) warnings() []string {
	warnings := slices.Concat(a.spec.Warnings, a.objects.Problems)
	for _, key := range a.objects.Repeated {
		warnings = append(warnings, key.String()+" is rendered more than once; the last one counts")
	}
	if a.spec.Automated == nil {
		warnings = append(warnings, "automated sync is off, so nothing changes until someone syncs it")
	} else if a.spec.Pause.Holds(time.Now()) {
		warnings = append(warnings, "it is paused, so nothing changes until it is resumed")
	}
	return warnings
}

// notePartialSets tells of the edits of a set that no app in the plan may show.
func (c *comparison) notePartialSets() {
	for _, id := range slices.Sorted(maps.Keys(c.base.sets)) {
		switch was, is := c.base.sets[id], c.head.sets[id]; {
		case is == nil && was.partial:
			c.head.note(origin{set: id}.String(), "it is gone at head, and was not expanded at base: the applications that go with it are not listed")
		case is != nil && is.partial && !reflect.DeepEqual(was.manifest, is.manifest):
			c.head.note(origin{set: id}.String(), "it is edited, which may affect the applications that were not expanded")
		}
	}
}
