package web

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/web/resources"
)

type appDetail struct {
	appSummary
	// Version changes whenever the Application does.
	Version string `json:"version"`
	// CanChange is set if the user may use the actions.
	CanChange bool                `json:"canChange"`
	Policy    v1alpha1.SyncPolicy `json:"syncPolicy"`
	Pause     *pauseView          `json:"pause,omitempty"`
	// ManagedBy names what declares the app, and so may undo a change to its policy.
	ManagedBy  string                          `json:"managedBy,omitempty"`
	Conditions []v1alpha1.ApplicationCondition `json:"conditions,omitempty"`
	Operation  *operationView                  `json:"operation,omitempty"`
	// History has the latest deployment first.
	History []deploymentView `json:"history"`
	// Prunable are the objects that git no longer has; Held are those whose deletion needs approval.
	Prunable []*resources.Node `json:"prunable,omitempty"`
	Held     []*resources.Node `json:"held,omitempty"`
	Info     []v1alpha1.Info   `json:"info,omitempty"`
	URLs     []string          `json:"urls,omitempty"`
	Images   []string          `json:"images,omitempty"`
}

type pauseView struct {
	Reason string    `json:"reason"`
	By     string    `json:"by,omitempty"`
	Until  time.Time `json:"until,omitzero"`
}

type operationView struct {
	Phase       v1alpha1.OperationPhase     `json:"phase"`
	Message     string                      `json:"message"`
	InitiatedBy v1alpha1.OperationInitiator `json:"initiatedBy"`
	Revision    string                      `json:"revision,omitempty"`
	DryRun      bool                        `json:"dryRun,omitempty"`
	Retries     int64                       `json:"retries,omitempty"`
	StartedAt   time.Time                   `json:"startedAt"`
	FinishedAt  time.Time                   `json:"finishedAt,omitzero"`
	Results     []v1alpha1.ResourceResult   `json:"results,omitempty"`
}

type deploymentView struct {
	ID          int64                       `json:"id"`
	Revision    string                      `json:"revision"`
	DeployedAt  time.Time                   `json:"deployedAt"`
	InitiatedBy v1alpha1.OperationInitiator `json:"initiatedBy"`
}

func (s *server) getApp(r request, app *v1alpha1.Application) (any, error) {
	canChange, err := s.allows(r, changeApps, app.Namespace, app.Name)
	now := time.Now()
	detail := appDetail{
		appSummary: summarize(app, now), Version: app.ResourceVersion, CanChange: canChange, ManagedBy: actions.ManagedBy(app),
		Conditions: app.Status.Conditions, Operation: viewOperation(app.Status.OperationState), History: []deploymentView{},
		Info: app.Spec.Info, URLs: app.Status.Summary.ExternalURLs, Images: app.Status.Summary.Images,
	}
	if pause := actions.PauseOf(app, now); pause != nil {
		detail.Pause = &pauseView{pause.Reason, app.Annotations[actions.PausedByAnnotation], pause.Until}
	}
	if app.Spec.SyncPolicy != nil {
		detail.Policy = *app.Spec.SyncPolicy
	}
	for _, entry := range slices.Backward(app.Status.History) {
		detail.History = append(detail.History, deploymentView{entry.ID, firstRevision(entry.Revision, entry.Revisions), entry.DeployedAt.Time, entry.InitiatedBy})
	}
	for _, node := range resources.Declared(app) {
		if node.RequiresPruning {
			detail.Prunable = append(detail.Prunable, node)
		}
	}
	for _, key := range actions.PendingDeletions(app) {
		detail.Held = append(detail.Held, &resources.Node{Group: key.Group, Kind: key.Kind, Namespace: key.Namespace, Name: key.Name})
	}
	return detail, err
}

func viewOperation(state *v1alpha1.OperationState) *operationView {
	if state == nil {
		return nil
	}
	view := &operationView{
		Phase: state.Phase, Message: state.Message, InitiatedBy: state.Operation.InitiatedBy, Retries: state.RetryCount,
		StartedAt: state.StartedAt.Time, DryRun: operation.IsDryRun(state),
	}
	if state.FinishedAt != nil {
		view.FinishedAt = state.FinishedAt.Time
	}
	if result := state.SyncResult; result != nil {
		view.Revision, view.Results = firstRevision(result.Revision, result.Revisions), result.Resources
	}
	return view
}

func stateOf(app *v1alpha1.Application) string { return string(app.UID) + "/" + app.ResourceVersion }

func (s *server) getTree(r request, app *v1alpha1.Application) (any, error) {
	return s.treeOf(r.Context(), app)
}

func (s *server) treeOf(ctx context.Context, app *v1alpha1.Application) (resources.Tree, error) {
	return s.trees.Get(ctx, stateOf(app), func(ctx context.Context) (resources.Tree, error) {
		binding, err := s.Resolver.Bind(app)
		if err == nil {
			err = binding.Refusal
		}
		if err != nil {
			return resources.Tree{Nodes: resources.Declared(app), Warning: err.Error()}, nil //nolint:nilerr // the page shows it beside what is declared
		}
		return resources.Read(ctx, binding), nil
	})
}

type eventList struct {
	Items []resources.Event `json:"items"`
	// Warning says why some events may be missing.
	Warning string `json:"warning,omitempty"`
}

func (s *server) getEvents(r request, app *v1alpha1.Application) (any, error) {
	return s.events.Get(r.Context(), stateOf(app), func(ctx context.Context) (eventList, error) {
		own, ownErr := resources.AppEvents(ctx, s.Client, app)
		others, othersErr := s.objectEvents(ctx, app)
		list := eventList{Items: resources.Newest(append(own, others...))}
		if err := errors.Join(ownErr, othersErr); err != nil {
			list.Warning = err.Error()
		}
		return list, nil
	})
}

func (s *server) objectEvents(ctx context.Context, app *v1alpha1.Application) ([]resources.Event, error) {
	binding, err := s.Resolver.Bind(app)
	if err != nil {
		return nil, err
	}
	tree, err := s.treeOf(ctx, app)
	if err != nil {
		return nil, err
	}
	return resources.Events(ctx, binding, tree)
}
