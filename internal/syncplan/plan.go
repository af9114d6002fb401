// Package syncplan decides what a sync does to each object, and in which order.
// It is pure, and a sync, a dry run and a diff all work from its plan.
package syncplan

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/compare"
	"github.com/hookd/hookd/internal/desired"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/prune"
	"github.com/hookd/hookd/internal/syncopt"
)

// UnchangedMessage is what a sync's result says of an object that needed no write.
const UnchangedMessage = "unchanged"

// Action is what a task does.
type Action int

// The actions of a task.
const (
	// Unchanged writes nothing, but a later wave still waits for the object to be healthy.
	Unchanged Action = iota
	Apply
	Recreate
	Prune
	RunHook
)

// Task is one thing that a sync does.
type Task struct {
	// Resource has only its Key and Desired set for a hook.
	*compare.Resource
	Action   Action
	Options  syncopt.Options
	Position Position
}

// Position is a wave of a phase.
type Position struct {
	Phase v1alpha1.SyncPhase `json:"phase"`
	Wave  int                `json:"wave"`
}

// lastWave is where PruneLast prunes.
const lastWave = math.MaxInt32

var phases = []v1alpha1.SyncPhase{v1alpha1.SyncPhasePreSync, v1alpha1.SyncPhaseSync, v1alpha1.SyncPhasePostSync, v1alpha1.SyncPhaseSyncFail}

// Compare orders positions as a sync goes through them.
func (p Position) Compare(other Position) int {
	return cmp.Or(slices.Index(phases, p.Phase)-slices.Index(phases, other.Phase), cmp.Compare(p.Wave, other.Wave))
}

// Step is the tasks at one position: prunes first, then the rest in kind order.
type Step struct {
	Position
	Tasks []*Task
}

// Skip is an object that a sync leaves alone, and why.
type Skip struct {
	*compare.Resource
	Reason string
}

// Plan is a whole sync.
type Plan struct {
	Steps []Step
	// OnFailure holds the SyncFail hooks.
	OnFailure []Step
	Skips     []Skip
	// PruneWaves are the waves that were mirrored to order the prunes.
	PruneWaves []int
}

// Request is what kind of sync is asked for.
type Request struct {
	Options syncopt.Options
	// Prune is prune.Unasked if the sync is not to prune.
	Prune prune.Cause
	// Only limits the sync to these objects.
	Only      []v1alpha1.SyncOperationResource
	SkipHooks bool

	// PruneWaves and Written carry over from the earlier passes of a sync, whose own work has changed the cluster.
	PruneWaves []int
	Written    func(kube.Key) bool
}

// Build plans a sync. It fails if the sync must not begin at all.
func Build(comparison *compare.Result, hooks []*desired.Object, request Request) (*Plan, error) {
	plan := &Plan{}
	var tasks, prunes []*Task
	for _, r := range Select(comparison.Resources, request.Only) {
		task, skip, err := request.taskFor(r)
		switch {
		case err != nil:
			return nil, err
		case task == nil:
			plan.Skips = append(plan.Skips, Skip{r, skip})
		case task.Action == Prune:
			prunes = append(prunes, task)
		default:
			tasks = append(tasks, task)
		}
	}
	if !request.SkipHooks && len(request.Only) == 0 {
		tasks = append(tasks, hookTasks(hooks, request.Options)...)
	}
	hoist(tasks)
	plan.PruneWaves = mirror(prunes, request.PruneWaves)
	for _, step := range steps(append(tasks, prunes...)) {
		if step.Phase == v1alpha1.SyncPhaseSyncFail {
			plan.OnFailure = append(plan.OnFailure, step)
		} else {
			plan.Steps = append(plan.Steps, step)
		}
	}
	return plan, nil
}

// Tasks returns the tasks of a sync that succeeds, in order.
func (p *Plan) Tasks() (tasks []*Task) {
	for _, step := range p.Steps {
		tasks = append(tasks, step.Tasks...)
	}
	return tasks
}

// Select returns the resources that a selective sync names, or all if it names none. A namespace may be left out.
func Select(all []*compare.Resource, only []v1alpha1.SyncOperationResource) []*compare.Resource {
	if len(only) == 0 {
		return all
	}
	wanted := map[kube.Key]bool{}
	for _, s := range only {
		wanted[kube.Key(s)] = true
	}
	return slices.DeleteFunc(slices.Clone(all), func(r *compare.Resource) bool {
		return !wanted[r.Key] && !wanted[kube.Key{Group: r.Group, Kind: r.Kind, Name: r.Name}]
	})
}

// taskFor returns the task for a resource, or why there is none.
func (q Request) taskFor(r *compare.Resource) (task *Task, skip string, err error) {
	own := r.OwnOptions()
	task = &Task{Resource: r, Options: q.Options.With(own), Position: Position{v1alpha1.SyncPhaseSync, r.Directives().Wave}}
	task.Options.Force = task.Options.Force && MayRecreate(r.Key, own.Force)
	unchanged := !r.Extraneous() && r.UpToDate()

	switch {
	case r.Extraneous():
		if verdict := prune.JudgeByOptions(prune.Request{Cause: q.Prune, Options: q.Options}.Facts(r)); verdict.Action != prune.Delete {
			return nil, verdict.Reason, nil
		}
		task.Action = Prune
	case r.Forbidden != nil:
		return nil, "", r.Forbidden
	case r.Owner != "" && q.Options.FailOnSharedResource && !r.Desired.Implied:
		return nil, "", fmt.Errorf("shared resource found: %s belongs to application %s", r.Key, r.Owner)
	case r.Owner != "":
		return nil, "it belongs to application " + r.Owner, nil
	case unchanged && q.Options.ApplyOutOfSyncOnly && (q.Written == nil || !q.Written(r.Key)):
		return nil, UnchangedMessage, nil
	case task.Options.Replace && task.Options.Force:
		task.Action = Recreate
	case !unchanged:
		task.Action = Apply
	}
	return task, "", nil
}

// MayRecreate reports whether an object may be deleted in order to create it anew. Deleting a CRD or Namespace
// takes other objects along, and deleting a volume loses data, which only its own annotation can ask for.
func MayRecreate(key kube.Key, askedByObject bool) bool {
	return !key.Is(kube.CRD, kube.Namespace) && (askedByObject || !key.Is(kube.PersistentVolume, kube.PersistentVolumeClaim))
}

func hookTasks(hooks []*desired.Object, options syncopt.Options) (tasks []*Task) {
	for _, phase := range phases {
		tasks = append(tasks, hookTasksAt(hooks, phase, options)...)
	}
	return tasks
}

func hookTasksAt(hooks []*desired.Object, phase v1alpha1.SyncPhase, options syncopt.Options) (tasks []*Task) {
	prefixes := map[kube.Key]int{}
	for _, hook := range hooks {
		if !hook.Directives.Hook.RunsAt(v1alpha1.HookType(phase)) {
			continue
		}
		// Hooks that share a generateName would get the same name, and only the first would run.
		prefix := hook.Key
		prefix.Name = hook.GenerateName
		if prefixes[prefix]++; hook.Name == "" && prefixes[prefix] > 1 {
			numbered := *hook
			numbered.GenerateName = fmt.Sprintf("%s%d-", hook.GenerateName, prefixes[prefix])
			hook = &numbered
		}
		tasks = append(tasks, hookTask(hook, phase, options))
	}
	return tasks
}

func hookTask(hook *desired.Object, phase v1alpha1.SyncPhase, options syncopt.Options) *Task {
	return &Task{
		Resource: &compare.Resource{Key: hook.Key, Desired: hook}, Action: RunHook,
		Options: options.With(hook.Directives.Options), Position: Position{phase, hook.Directives.Wave},
	}
}

// HookSteps orders the hooks of one type that run outside a sync.
func HookSteps(hooks []*desired.Object, at v1alpha1.HookType, options syncopt.Options) []Step {
	return steps(hookTasksAt(hooks, v1alpha1.SyncPhase(at), options))
}
