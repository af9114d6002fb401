package migrate

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"
	"k8s.io/client-go/dynamic"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/doctor"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/preview"
	"github.com/hookd/hookd/internal/settings"
	"github.com/hookd/hookd/internal/target"
)

// checkedAtOnce bounds the apps that are rendered and compared at a time.
const checkedAtOnce = 8

// Verdict is how fit an app or set is to move.
type Verdict string

// The verdicts of a check.
const (
	Ready Verdict = "ready"
	// Differs means that the first sync would change objects.
	Differs     Verdict = "differs"
	Unsupported Verdict = "unsupported"
	// Failed means that the app could not be rendered or compared.
	Failed Verdict = "failed"
)

// Result is what a move would mean for one app or set.
type Result struct {
	Kind    string  `json:"kind"`
	Name    string  `json:"name"`
	Verdict Verdict `json:"verdict"`
	// Reason explains Unsupported and Failed; Changes, Differs.
	Reason  string           `json:"reason,omitempty"`
	Changes []preview.Change `json:"changes,omitempty"`
	Notes   []string         `json:"notes,omitempty"`
}

// Report is the outcome of a check.
type Report struct {
	Results []Result `json:"results"`
	// Settings are those that hookd would not honour.
	Settings []settings.Finding `json:"settings"`
	// RBAC is the manifests that come closest to argocd-rbac-cm.
	RBAC string         `json:"rbac,omitempty"`
	CRDs doctor.Finding `json:"crds"`
}

// Count returns how many results have a verdict.
func (r *Report) Count(verdict Verdict) (count int) {
	for _, result := range r.Results {
		if result.Verdict == verdict {
			count++
		}
	}
	return count
}

// Installation is an Argo CD's namespace and what is in it.
type Installation struct {
	Client dynamic.Interface
	// Resolver must have its Settings.
	Resolver *target.Resolver
	Apps     []*v1alpha1.Application
	Sets     []*v1alpha1.ApplicationSet
}

// Check says what would happen to the chosen apps and sets under hookd. Its only requests are reads and dry runs.
func (in Installation) Check(ctx context.Context, apps []*v1alpha1.Application, sets []*v1alpha1.ApplicationSet) (*Report, error) {
	report := &Report{Results: make([]Result, len(apps)), CRDs: doctor.CheckCRDs(ctx, in.Client)}
	if err := in.checkSettings(ctx, report); err != nil {
		return nil, err
	}
	var group errgroup.Group
	group.SetLimit(checkedAtOnce)
	for i, app := range apps {
		group.Go(func() error {
			report.Results[i] = in.checkApp(ctx, app)
			return ctx.Err()
		})
	}
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for _, set := range sets {
		result := Result{Kind: v1alpha1.ApplicationSetKind, Name: in.Resolver.Names.ID(set), Verdict: Ready}
		if _, err := appset.Parse(set); err != nil {
			result.Verdict, result.Reason = Unsupported, err.Error()
		}
		report.Results = append(report.Results, result)
	}
	return report, nil
}

func (in Installation) checkSettings(ctx context.Context, report *Report) error {
	namespace := in.Resolver.Names.ControlNamespace
	loaded := in.Resolver.Settings()
	report.Settings = []settings.Finding{}
	if loaded.Err != nil {
		report.Settings = append(report.Settings, settings.Finding{Key: "argocd-cm", Reason: "no app is synced until this is fixed: " + loaded.Err.Error()})
	}
	for _, finding := range loaded.Unhonoured {
		report.Settings = append(report.Settings, settings.Finding{Key: "argocd-cm " + finding.Key, Reason: finding.Reason})
	}
	for _, unread := range unreadConfigMaps {
		data, err := configData(ctx, in.Client, namespace, unread.Key)
		if err != nil {
			return err
		}
		if len(data) == 0 {
			continue
		}
		report.Settings = append(report.Settings, unread)
		if unread.Key == rbacConfigMap {
			var lost []settings.Finding
			report.RBAC, lost = translateRBAC(data, namespace, in.governed())
			report.Settings = append(report.Settings, lost...)
		}
	}
	return nil
}

func (in Installation) governed() map[string][]governedObject {
	governed := map[string][]governedObject{}
	for _, app := range in.Apps {
		if app.Namespace == in.Resolver.Names.ControlNamespace {
			governed["applications"] = append(governed["applications"], governedObject{target.ProjectOf(app), app.Name})
			governed["projects"] = append(governed["projects"], governedObject{Name: target.ProjectOf(app)})
		}
	}
	for _, set := range in.Sets {
		if set.Namespace == in.Resolver.Names.ControlNamespace {
			var template struct{ Spec struct{ Project string } }
			_ = json.Unmarshal(set.Spec.Template.Raw, &template) // a set with a malformed template is in no project
			governed["applicationsets"] = append(governed["applicationsets"], governedObject{template.Spec.Project, set.Name})
		}
	}
	return governed
}

func (in Installation) checkApp(ctx context.Context, app *v1alpha1.Application) Result {
	result := Result{Kind: v1alpha1.ApplicationKind, Name: in.Resolver.Names.ID(app), Verdict: Ready}
	plan, err := preview.Diff(ctx, in.Resolver, app, preview.Options{
		Audit: true,
		Apps:  func(context.Context) ([]*v1alpha1.Application, error) { return in.Apps, nil },
	})
	switch {
	case target.IsInvalid(err):
		result.Verdict, result.Reason = Unsupported, err.Error()
		return result
	case err != nil:
		result.Verdict, result.Reason = Failed, err.Error()
		return result
	case plan.Count(preview.Unknown) > 0:
		result.Verdict, result.Reason = Failed, fmt.Sprintf("you may not read %d of its objects", plan.Count(preview.Unknown))
	case plan.Differs:
		// An app that is in sync starts no sync, so its hooks and forced objects are no change.
		result.Verdict, result.Changes = Differs, plan.Changes
	}
	result.Notes = slices.Concat(plan.Warnings, notesOn(app, plan.Differs))
	return result
}

func notesOn(app *v1alpha1.Application, differs bool) (notes []string) {
	if appspec.SkipsReconcile(app) {
		notes = append(notes, "hookd leaves it alone, as it has the annotation "+appspec.SkipReconcileAnnotation)
	}
	if operation.Busy(app) {
		notes = append(notes, "an operation is under way; let it finish, or hookd begins it anew")
	}
	if differs && app.Status.Sync.Status == v1alpha1.SyncStatusSynced {
		notes = append(notes, "its status says Synced, so git has moved on or hookd sees it differently")
	}
	if differs && appspec.Automated(app) == nil {
		notes = append(notes, "automated sync is off, so nothing changes until someone syncs it")
	}
	return notes
}
