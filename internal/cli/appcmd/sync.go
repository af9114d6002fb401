package appcmd

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/store"
)

type syncFlags struct {
	selection selection
	source    sourceFlags
	resources resourceFilter
	timeout   connect.Timeout
	format    terminal.Format

	prune, dryRun, force, async             bool
	replace, serverSide, applyOutOfSyncOnly bool
	strategy                                string
	info                                    []string

	retry   v1alpha1.RetryStrategy
	backoff v1alpha1.Backoff
}

func syncCommand(flags *connect.Flags) *cobra.Command {
	var f syncFlags
	cmd := &cobra.Command{
		Use:   "sync APP... | -l SELECTOR",
		Short: "Make the cluster match the source",
		Long: "Make the cluster match the source, and wait until that is done. To wait for health as well, follow it with 'hookd app wait'.\n\n" +
			"Exits with 1 if the sync fails, or if the app stays OutOfSync because objects need pruning.",
		Example: "  hookd app sync shop --prune\n  hookd app sync shop --resource apps:Deployment:web --dry-run\n  hookd app sync -l tier=web --timeout 10m",
		RunE:    run(flags, f.run),
	}
	f.selection.register(flags, cmd)
	f.source.register(cmd)
	f.timeout.Register(cmd.Flags())
	f.format.Register(cmd, "wide")
	set := cmd.Flags()
	set.Var(&f.resources, "resource", "sync only these objects, without hooks; * matches any, a leading ! excludes")
	set.BoolVar(&f.prune, "prune", false, "delete the objects that have left git")
	set.BoolVar(&f.dryRun, "dry-run", false, "have the API server check the sync, and change nothing")
	set.BoolVar(&f.force, "force", false, "recreate an object that cannot be changed in place")
	set.BoolVar(&f.replace, "replace", false, "replace objects instead of applying them")
	set.BoolVar(&f.serverSide, "server-side", false, "apply on the server, which hookd always does")
	set.BoolVar(&f.applyOutOfSyncOnly, "apply-out-of-sync-only", false, "do not wait for the health of unchanged objects")
	set.BoolVar(&f.async, "async", false, "ask for the sync, and do not wait")
	set.StringVar(&f.strategy, "strategy", "hook", "hook, or apply to skip hooks")
	set.StringArrayVar(&f.info, "info", nil, "NAME=VALUE to record with the operation")
	set.Int64Var(&f.retry.Limit, "retry-limit", 0, "retries after a failure (default: the app's retry policy, or none)")
	set.StringVar(&f.backoff.Duration, "retry-backoff-duration", "5s", "wait before the first retry")
	set.StringVar(&f.backoff.MaxDuration, "retry-backoff-max-duration", "3m", "longest wait between retries")
	f.backoff.Factor = set.Int64("retry-backoff-factor", 2, "how much each wait grows")
	return cmd
}

// options returns what is the same for every app.
func (f *syncFlags) options(cmd *cobra.Command) (actions.SyncOptions, error) {
	options := actions.SyncOptions{Prune: f.prune, DryRun: f.dryRun, Force: f.force, SkipHooks: f.strategy == "apply"}
	if f.strategy != "hook" && f.strategy != "apply" {
		return options, exit.Usagef("--strategy is hook or apply, not %q", f.strategy)
	}
	for option, given := range map[string]bool{"Replace=true": f.replace, "ServerSideApply=true": f.serverSide, "ApplyOutOfSyncOnly=true": f.applyOutOfSyncOnly} {
		if given {
			options.Options = append(options.Options, option)
		}
	}
	slices.Sort(options.Options)
	for _, pair := range f.info {
		name, value, ok := strings.Cut(pair, "=")
		if !ok {
			return options, exit.Usagef("--info takes NAME=VALUE")
		}
		options.Info = append(options.Info, v1alpha1.Info{Name: name, Value: value})
	}
	if cmd.Flags().Changed("retry-limit") {
		f.retry.Backoff, options.Retry = &f.backoff, &f.retry
		if _, err := appspec.RetryDelay(f.retry, 0); err != nil {
			return options, exit.Usagef("%w", err)
		}
	} else if slices.ContainsFunc([]string{"retry-backoff-duration", "retry-backoff-max-duration", "retry-backoff-factor"}, cmd.Flags().Changed) {
		return options, exit.Usagef("the --retry-backoff flags go with --retry-limit")
	}
	return options, nil
}

func (f *syncFlags) run(ctx context.Context, s session, args []string) error {
	options, err := f.options(s.Cmd)
	if err != nil {
		return err
	}
	ctx, cancel := f.timeout.Limit(ctx)
	defer cancel()
	apps, err := f.selection.apps(ctx, s, args)
	if err != nil {
		return err
	}
	if len(apps) > 1 && f.source.local.Dir != "" {
		return exit.Usagef("--local is for one application")
	}
	if f.async {
		goals, refused := f.request(ctx, s, apps, options)
		return errors.Join(refused, f.printRequested(s, goals))
	}
	feed, err := s.watch(ctx, apps)
	if err != nil {
		return err
	}
	goals, refused := f.request(ctx, s, apps, options)
	if err := s.await(ctx, feed, goals); err != nil {
		return errors.Join(err, failures(goals, refused))
	}
	for _, g := range goals {
		if g.err == nil {
			g.err = f.checkPruned(ctx, s, g.app)
		}
	}
	if f.format.Structured() {
		return failures(goals, refused, s.encodeApps(&f.format, appsOf(goals), f.selection.several))
	}
	s.printOperations(goals)
	return failures(goals, refused)
}

// request asks for each app's sync. One that is refused does not keep the others from theirs.
func (f *syncFlags) request(ctx context.Context, s session, apps []*v1alpha1.Application, options actions.SyncOptions) (goals []*goal, refused error) {
	actor, err := s.Actor(ctx)
	if err != nil {
		return nil, err
	}
	for _, app := range apps {
		written, err := f.requestOne(ctx, s, actor, app, options)
		if err != nil {
			refused = errors.Join(refused, s.advise(err, s.Label(app)))
			continue
		}
		goals = append(goals, s.operationGoal(written))
	}
	return goals, refused
}

func (f *syncFlags) requestOne(ctx context.Context, s session, actor actions.Actor, app *v1alpha1.Application, options actions.SyncOptions) (_ *v1alpha1.Application, err error) {
	if options.Revisions, err = f.source.revisions.of(app); err != nil {
		return nil, err
	}
	if options.Resources, err = f.resources.forSync(app); err != nil {
		return nil, err
	}
	if options.Manifests, err = f.source.renderLocal(ctx, s, app); err != nil {
		return nil, err
	}
	return actor.Sync(ctx, store.NameOf(app), options)
}

func (f *syncFlags) printRequested(s session, goals []*goal) error {
	if f.format.Structured() {
		return s.encodeApps(&f.format, appsOf(goals), f.selection.several)
	}
	for _, g := range goals {
		s.Out.Printf("%s: sync requested\n", terminal.Bold.Of(s.Label(g.app)))
	}
	return nil
}

// printOperations shows how the awaited operations ended. Details are for a lone app, and for those that failed.
func (s session) printOperations(goals []*goal) {
	for _, g := range goals {
		state := g.app.Status.OperationState
		if g.request == nil || !hasServed(g.app, g.request) {
			continue
		}
		if (len(goals) == 1 || g.err != nil) && s.printResults(state) {
			s.Out.Printf("\n")
		}
		what, revision := "sync", ""
		if operation.IsDryRun(state) {
			what = "dry run"
		}
		if result := state.SyncResult; result != nil {
			revision = " of " + cmp.Or(revisionsOf(result.Revision, result.Revisions), "local files")
		}
		s.Out.Printf("%s: %s%s %s; the app is %s and %s\n",
			terminal.Bold.Of(s.Label(g.app)), what, revision, terminal.State(state.Phase), syncStatus(g.app), healthStatus(g.app))
	}
}

// appsOf returns the latest version of each goal's app.
func appsOf(goals []*goal) (apps []*v1alpha1.Application) {
	for _, g := range goals {
		apps = append(apps, g.app)
	}
	return apps
}
