package appcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/kube"
	"github.com/hookd/hookd/internal/operation"
)

type waitFlags struct {
	selection selection
	resources resourceFilter
	timeout   connect.Timeout
	format    terminal.Format

	sync, health, operation, suspended, degraded, deleted bool
}

func waitCommand(flags *connect.Flags) *cobra.Command {
	var f waitFlags
	cmd := &cobra.Command{
		Use:   "wait APP... | -l SELECTOR",
		Short: "Wait until applications are synced and healthy",
		Long: "Wait until applications are synced and healthy, with no operation under way; or for only what the flags name.\n\n" +
			"A status from before a pending sync, refresh or change of source never counts.\n" +
			"Exits with 1 at the timeout, or when an object turns Degraded while health is awaited.",
		Example: "  hookd app wait shop --timeout 5m\n  hookd app wait shop --health --resource apps:Deployment:web\n  hookd app wait -l preview=42 --delete",
		RunE:    run(flags, f.run),
	}
	f.selection.register(flags, cmd)
	f.timeout.Register(cmd.Flags())
	f.format.Register(cmd, "wide")
	cmd.Flags().Var(&f.resources, "resource", "judge only these objects; * matches any, a leading ! excludes")
	cmd.Flags().BoolVar(&f.sync, "sync", false, "wait for Synced")
	cmd.Flags().BoolVar(&f.health, "health", false, "wait for Healthy")
	cmd.Flags().BoolVar(&f.suspended, "suspended", false, "wait for Suspended; with --health or --degraded, any of them will do")
	cmd.Flags().BoolVar(&f.degraded, "degraded", false, "wait for Degraded; likewise")
	cmd.Flags().BoolVar(&f.operation, "operation", false, "wait until no operation is under way")
	cmd.Flags().BoolVar(&f.deleted, "delete", false, "wait until the application is gone")
	for _, other := range []string{"sync", "health", "suspended", "degraded", "operation", "resource", "output"} {
		cmd.MarkFlagsMutuallyExclusive("delete", other)
	}
	return cmd
}

func (f *waitFlags) run(ctx context.Context, s session, args []string) error {
	if !f.sync && !f.health && !f.operation && !f.suspended && !f.degraded {
		f.sync, f.health, f.operation = true, true, true
	}
	ctx, cancel := f.timeout.Limit(ctx)
	defer cancel()
	f.selection.mayBeGone = f.deleted
	apps, err := f.selection.apps(ctx, s, args)
	if err != nil {
		return err
	}
	if f.deleted {
		return s.awaitDeletion(ctx, apps)
	}
	feed, err := s.watch(ctx, apps)
	if err != nil {
		return err
	}
	var goals []*goal
	for _, app := range apps {
		goals = append(goals, f.goal(s, app))
	}
	if err := s.await(ctx, feed, goals); err != nil {
		return errors.Join(err, failures(goals))
	}
	if f.format.Structured() {
		return failures(goals, s.encodeApps(&f.format, appsOf(goals), f.selection.several))
	}
	for _, g := range goals {
		s.printStanding(g.app)
	}
	return failures(goals)
}

func (f *waitFlags) goal(s session, app *v1alpha1.Application) *goal {
	before := map[kube.Key]v1alpha1.HealthStatusCode{}
	return &goal{
		app: app,
		check: func(app *v1alpha1.Application) (string, error) {
			pending := f.pending(s, app)
			if key, turned := turnedDegraded(before, f.resources.pick(app)); turned && pending != "" && f.health && !f.degraded {
				return "", exit.Hint(exit.Failf("%s: %s turned Degraded; %s", s.Label(app), key, app.Status.Health.Message),
					"See where things stand with: %s", s.Suggest("app get "+s.Label(app)))
			}
			return pending, nil
		},
		details: func(app *v1alpha1.Application) []terminal.Row { return resourceRows(app, f.resources.pick(app)) },
	}
}

// turnedDegraded notes each object's health, and finds one that was seen in another state before.
// One that is Degraded from the start may be what the awaited change mends.
func turnedDegraded(before map[kube.Key]v1alpha1.HealthStatusCode, resources []v1alpha1.ResourceStatus) (key kube.Key, turned bool) {
	for _, r := range resources {
		was := cmp.Or(before[appspec.ResourceKey(r)], v1alpha1.HealthUnknown)
		if healthOf(r) == v1alpha1.HealthDegraded && was != v1alpha1.HealthDegraded && was != v1alpha1.HealthUnknown {
			key, turned = appspec.ResourceKey(r), true
		}
		before[appspec.ResourceKey(r)] = healthOf(r)
	}
	return key, turned
}

// pending says what keeps an app from being as the flags ask, or is "".
func (f *waitFlags) pending(s session, app *v1alpha1.Application) string {
	state := app.Status.OperationState
	// A sync that someone asked for makes Synced and Healthy out of date. Suspended and Degraded are awaited during one.
	awaitsEnd := f.operation || app.Operation != nil && !f.suspended && !f.degraded
	switch {
	case app.Operation != nil && !operation.Serves(state, app.Operation):
		return awaitingStart(app)
	case appspec.AwaitsRefresh(app) || !appspec.StatusIsOfSpec(app):
		return awaitingHookd
	case operation.Active(state) && awaitsEnd:
		return s.describeActive(app)
	case app.Operation != nil && awaitsEnd:
		return awaitingHookd
	case len(f.resources) > 0:
		return f.pendingResource(app)
	case !f.accepts(app.Status.Sync.Status, app.Status.Health.Status):
		return cmp.Or(problemOf(app), fmt.Sprintf("it is %s and %s", app.Status.Sync.Status, app.Status.Health.Status))
	}
	return ""
}

func (f *waitFlags) pendingResource(app *v1alpha1.Application) string {
	resources := f.resources.pick(app)
	if len(resources) == 0 {
		return "no object matches --resource yet"
	}
	for _, r := range resources {
		if health := cmp.Or(healthOf(r), v1alpha1.HealthHealthy); !f.accepts(r.Status, health) {
			return fmt.Sprintf("%s is %s and %s", appspec.ResourceKey(r), r.Status, health)
		}
	}
	return ""
}

func (f *waitFlags) accepts(sync v1alpha1.SyncStatusCode, health v1alpha1.HealthStatusCode) bool {
	wanted := map[v1alpha1.HealthStatusCode]bool{v1alpha1.HealthHealthy: f.health, v1alpha1.HealthSuspended: f.suspended, v1alpha1.HealthDegraded: f.degraded}
	return (!f.sync || sync == v1alpha1.SyncStatusSynced) && (wanted[health] || !f.health && !f.suspended && !f.degraded)
}
