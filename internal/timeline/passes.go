package timeline

import (
	"slices"
	"time"

	"go.uber.org/zap"
	"k8s.io/apimachinery/pkg/api/equality"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/dedupe"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/worker"
)

// maxAwaited is how many pushes an app that never finishes can keep in memory.
const maxAwaited = 16

// memory is what is known of an app beyond its status. It is guarded by the Service's lock.
type memory struct {
	decision Decision
	// renderedAt is when it was last rendered, and endedAt when the end of its latest operation was reported.
	renderedAt, endedAt time.Time
	specChangedAt       time.Time
	awaited             []awaited
}

// awaited is a result that may still change.
type awaited struct {
	run   *run
	index int
}

func (s *Service) memoryOf(id string) *memory {
	if s.apps[id] == nil {
		s.apps[id] = &memory{}
	}
	return s.apps[id]
}

// recall returns a copy of an app's memory.
func (s *Service) recall(id string) memory {
	s.mu.Lock()
	defer s.mu.Unlock()
	if m := s.apps[id]; m != nil {
		return *m
	}
	return memory{}
}

func (m *memory) await(r *run, index int) {
	if len(m.awaited) == maxAwaited {
		m.awaited[0].set(ResultSkipped, "overtaken by later pushes")
		m.awaited = slices.Delete(m.awaited, 0, 1)
	}
	m.awaited = append(m.awaited, awaited{r, index})
}

func (a awaited) set(result Result, reason string) {
	if now := &a.run.results[a.index]; now.Result != result || now.Reason != reason {
		now.Result, now.Reason, now.At = result, reason, time.Now()
	}
}

// PassEnded is the worker's OnPass.
func (s *Service) PassEnded(report worker.Report) {
	var finished []awaited
	s.mu.Lock()
	m := s.memoryOf(report.App)
	m.learn(report)
	m.awaited = slices.DeleteFunc(m.awaited, func(a awaited) bool {
		if report.Began.Before(a.run.Planned) || m.renderedAt.Before(a.run.Planned) {
			return false
		}
		result, reason := m.resultSince(a.run.Planned, report.Application)
		a.set(result, brief(reason))
		if result == ResultSyncing || result == ResultHeld {
			return false
		}
		finished = append(finished, a)
		return true
	})
	s.announce()
	s.mu.Unlock()

	// A finished result never changes again, so it can be read without the lock.
	for _, a := range finished {
		result := a.run.results[a.index]
		took := result.At.Sub(a.run.receivedAt)
		if result.Result == ResultSynced {
			s.pushToApplied.Observe(took.Seconds())
		}
		s.config.Log.Info("push handled", zap.String("delivery", a.run.Delivery), zap.String("app", report.App),
			zap.String("result", string(result.Result)), zap.Duration("took", took))
	}
}

func (m *memory) learn(report worker.Report) {
	now, rendered := time.Now(), report.RenderedAt.After(m.renderedAt)
	if rendered {
		m.renderedAt = report.RenderedAt
	}
	if report.OperationEnded {
		m.endedAt = now
	}
	d := report.Decision
	if d.Action != "" && (rendered || string(d.Action) != m.decision.Action || d.Reason != m.decision.Reason) {
		m.decision = Decision{Action: string(d.Action), Reason: d.Reason, At: now, Delivery: report.Delivery}
	}
}

// resultSince says what an app has done about a change that woke it at a given time.
func (m *memory) resultSince(woken time.Time, app *v1alpha1.Application) (Result, string) {
	state := app.Status.OperationState
	switch problem := errorCondition(app); {
	case problem != "":
		return ResultFailed, problem
	case operation.Active(state):
		return ResultSyncing, state.Message
	case m.endedAt.After(woken) && syncedHead(app) && state.Phase == v1alpha1.OperationSucceeded:
		return ResultSynced, ""
	case m.endedAt.After(woken) && syncedHead(app):
		return ResultFailed, state.Message
	case m.decision.Action == string(dedupe.Wait):
		return ResultHeld, m.decision.Reason
	case m.decision.Action == string(dedupe.Sync):
		return ResultSyncing, ""
	}
	return ResultSkipped, m.decision.Reason
}

// ApplicationChanged is to be told of every change to an Application; before or after may be nil.
func (s *Service) ApplicationChanged(before, after *v1alpha1.Application) {
	respecified := after != nil && (before == nil || !equality.Semantic.DeepEqual(&before.Spec, &after.Spec))
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case after == nil:
		id := s.config.Names.ID(before)
		for _, a := range s.memoryOf(id).awaited {
			a.set(ResultSkipped, "the application was deleted")
		}
		delete(s.apps, id)
	case respecified:
		s.memoryOf(s.config.Names.ID(after)).specChangedAt = time.Now()
	}
	s.announce()
}
