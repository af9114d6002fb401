package web

import (
	"context"
	"errors"
	"net/http"
	"time"

	"github.com/go-chi/chi/v5"
	"go.uber.org/zap"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/store"
)

const (
	actionTimeout = 30 * time.Second
	maxReasonSize = 1000
)

// action is the body of a request, which knows how to carry itself out.
type action interface {
	take(context.Context, actions.Actor, types.NamespacedName) (*v1alpha1.Application, error)
}

func newAction(name string) action {
	return map[string]action{
		"sync": new(syncAction), "terminate": new(terminateAction), "rollback": new(rollbackAction), "approve": new(approveAction),
		"pause": new(pauseAction), "resume": new(resumeAction), "auto-sync": new(autoSyncAction), "refresh": new(refreshAction),
	}[name]
}

func (s *server) act(r request, app *v1alpha1.Application) (any, error) {
	name := chi.URLParam(r.Request, "action")
	action := newAction(name)
	if action == nil {
		return nil, refuse(http.StatusNotFound, "there is no such action")
	}
	if allowed, err := s.allows(r, changeApps, app.Namespace, app.Name); err != nil {
		return nil, err
	} else if !allowed {
		return nil, refuse(http.StatusForbidden, "%s may not patch application %s in namespace %s", r.user.Name, app.Name, app.Namespace)
	}
	if err := readBody(r.w, r.Request, action); err != nil {
		return nil, err
	}
	// A user who leaves must not come between the write and its event.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(r.Context()), actionTimeout)
	defer cancel()
	written, err := action.take(ctx, actions.Actor{Client: s.Client, User: r.user.Name}, store.NameOf(app))
	if err != nil {
		return nil, actionFailure(err)
	}
	s.Log.Info("user action", zap.String("action", name), zap.String("app", s.Resolver.Names.ID(app)), zap.String("user", r.user.Name))
	return summarize(written, time.Now()), nil
}

func actionFailure(err error) error {
	refused, isRefusal := errors.AsType[*actions.Refusal](err)
	switch {
	case isRefusal && (refused.Reason == actions.Invalid || refused.Reason == actions.NoSuchHistory):
		return refusal{err, http.StatusUnprocessableEntity}
	case isRefusal, kube.IsStale(err):
		return refusal{err, http.StatusConflict}
	case apierrors.IsNotFound(err):
		return errNoApp
	}
	return err
}

type syncAction struct {
	Prune  bool `json:"prune"`
	DryRun bool `json:"dryRun"`
}

func (a *syncAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.Sync(ctx, app, actions.SyncOptions{Prune: a.Prune, DryRun: a.DryRun})
}

type terminateAction struct{}

func (*terminateAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.Terminate(ctx, app)
}

type rollbackAction struct {
	ID    *int64 `json:"id"`
	Prune bool   `json:"prune"`
	Pause bool   `json:"pause"`
}

func (a *rollbackAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.Rollback(ctx, app, actions.RollbackOptions{ID: a.ID, Prune: a.Prune, Pause: a.Pause})
}

type approveAction struct {
	// Objects are those that the user was shown. If any are given, no other is approved.
	Objects []kube.Key `json:"objects"`
}

func (a *approveAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.Approve(ctx, app, a.Objects)
}

type pauseAction struct {
	Reason string `json:"reason"`
	For    string `json:"for"`
}

func (a *pauseAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	if len(a.Reason) > maxReasonSize {
		return nil, refuse(http.StatusBadRequest, "reason: it is over %d bytes", maxReasonSize)
	}
	pause := appspec.Pause{Reason: a.Reason}
	if a.For != "" {
		length, err := time.ParseDuration(a.For)
		if err != nil {
			return nil, refuse(http.StatusBadRequest, "for: %q is not a duration such as 2h", a.For)
		}
		pause.Until = time.Now().Add(length)
	}
	return actor.Pause(ctx, app, pause)
}

type resumeAction struct{}

func (*resumeAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.Resume(ctx, app)
}

type autoSyncAction struct {
	Enabled  *bool `json:"enabled"`
	Prune    *bool `json:"prune"`
	SelfHeal *bool `json:"selfHeal"`
}

func (a *autoSyncAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.SetAutoSync(ctx, app, actions.AutoSync{Enabled: a.Enabled, Prune: a.Prune, SelfHeal: a.SelfHeal})
}

type refreshAction struct {
	Hard bool `json:"hard"`
}

func (a *refreshAction) take(ctx context.Context, actor actions.Actor, app types.NamespacedName) (*v1alpha1.Application, error) {
	return actor.Refresh(ctx, app, a.Hard)
}
