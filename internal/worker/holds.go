package worker

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/project"
)

// hold is a reason not to write now. Its zero value holds nothing.
type hold struct {
	reason string
	// until is zero if an event ends the hold.
	until time.Time
}

// automationHold is what keeps hookd from writing of its own accord. startedAt is that of a sync that is under way.
func (p *pass) automationHold(startedAt time.Time) hold {
	return cmp.Or(p.pauseHold(), p.windowHold(false, startedAt), p.enforcedOffHold())
}

func (p *pass) pauseHold() hold {
	pause := p.spec.Pause
	if !pause.Holds(time.Now()) {
		return hold{}
	}
	reason := "automated sync is paused"
	if !pause.Until.IsZero() {
		reason += " until " + pause.Until.UTC().Format(time.RFC3339)
	}
	if pause.Reason != "" {
		reason += ": " + pause.Reason
	}
	return hold{reason, pause.Until}
}

func (p *pass) windowHold(manual bool, startedAt time.Time) hold {
	block := p.binding.Project.Window(project.WindowQuery{
		App: p.app, Destination: p.binding.Destination, Now: time.Now(), Manual: manual, StartedAt: startedAt,
	})
	return hold{block.Reason, block.Until}
}

// enforcedOffHold covers the moment between someone turning automated sync on and git's "off" being restored.
func (p *pass) enforcedOffHold() hold {
	if p.spec.Automated == nil {
		return hold{}
	}
	if p.ForbidsAutoSync(p.app) {
		return hold{"its ApplicationSet turns automated sync off", time.Now().Add(longestBackoff)}
	}
	parentID := appspec.ParentOf(p.app, v1alpha1.ApplicationKind)
	if parentID == "" || p.app.Annotations[kube.DeclaredOffAnnotation] == "" {
		return hold{}
	}
	p.Claims.Await(p.id, parentID)
	parent := p.Apps.Get(p.Names.Split(parentID))
	if parent == nil || !appspec.Enforces(parent, time.Now()) || appspec.ToleratesPolicyEdits(parent, appspec.KeyOf(p.app, v1alpha1.ApplicationKind), p.app.Annotations) {
		return hold{}
	}
	return hold{reason: fmt.Sprintf("git declares automated sync off, and application %s enforces that", parentID)}
}

// dependencyHold waits for the apps in the depends-on annotation.
func (p *pass) dependencyHold() hold {
	if cycle := p.dependencyCycle([]string{p.app.Name}, map[string]bool{}); cycle != nil {
		// Any app on the way may be the one to break the cycle.
		return hold{fmt.Sprintf("%s forms a cycle: %s", appspec.DependsOnAnnotation, strings.Join(cycle, " → ")), time.Now().Add(longestBackoff)}
	}
	for _, name := range appspec.DependsOn(p.app) {
		id := p.Names.Join(p.app.Namespace, name)
		p.Claims.Await(p.id, id)
		// A dependency that is settled has its status in the cache already, so the order of these reads matters.
		unsettled := p.unsettled(id)
		switch dependency := p.Apps.Get(p.app.Namespace, name); {
		case dependency == nil:
			return hold{reason: fmt.Sprintf("%s names application %s, which does not exist", appspec.DependsOnAnnotation, name)}
		case unsettled || !isDeployed(dependency):
			return hold{reason: fmt.Sprintf("waiting for application %s to be Synced and Healthy", name)}
		}
	}
	return hold{}
}

func isDeployed(app *v1alpha1.Application) bool {
	return app.Status.Sync.Status == v1alpha1.SyncStatusSynced && app.Status.Health.Status == v1alpha1.HealthHealthy &&
		!operation.Busy(app) &&
		!slices.ContainsFunc(app.Status.Conditions, func(c v1alpha1.ApplicationCondition) bool { return c.Type == v1alpha1.ConditionSyncError })
}

// dependencyCycle returns a chain of dependencies that leads from the end of path back to its start, or nil.
func (p *pass) dependencyCycle(path []string, visited map[string]bool) []string {
	app := p.Apps.Get(p.app.Namespace, path[len(path)-1])
	if app == nil {
		return nil
	}
	for _, name := range appspec.DependsOn(app) {
		if name == path[0] {
			return append(path, name)
		}
		if !visited[name] {
			visited[name] = true
			if cycle := p.dependencyCycle(append(path, name), visited); cycle != nil {
				return cycle
			}
		}
	}
	return nil
}
