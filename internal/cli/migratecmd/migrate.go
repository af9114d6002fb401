// Package migratecmd is "hookd migrate".
package migratecmd

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/migrate"
	"github.com/hookd/hookd/internal/settings"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/store"
	"github.com/hookd/hookd/internal/target"
)

// operationPoll is how often the apps that are still syncing are tried again.
const operationPoll = time.Second

// Command returns "hookd migrate".
func Command() *cobra.Command {
	cmd := &cobra.Command{Use: "migrate", Short: "Move Applications from Argo CD to hookd, and back"}
	cmd.AddCommand(checkCommand(), adoptCommand(), releaseCommand())
	return cmd
}

func adoptCommand() *cobra.Command {
	var f handoverFlags
	return f.register(&cobra.Command{
		Use:   "adopt [APP...]",
		Short: "Make Argo CD skip applications and hookd take them",
		Long: "Make Argo CD skip applications, and a hookd that runs with --beside-argocd take them.\n\n" +
			"A running operation is waited out. An app's ApplicationSet is told to preserve the two annotations that this sets.",
		Example: "  hookd migrate adopt shop -n argocd\n  hookd migrate adopt -l team=payments",
		RunE: f.run(func(ctx context.Context, s *connect.Session, handover migrate.Handover, apps []*v1alpha1.Application) error {
			return f.handOver(ctx, s, apps, "adopted", func(app *v1alpha1.Application) error { return handover.Adopt(ctx, store.NameOf(app)) })
		}),
	})
}

func releaseCommand() *cobra.Command {
	var f handoverFlags
	var allowedExec []string
	cmd := f.register(&cobra.Command{
		Use:   "release [APP...]",
		Short: "Give applications back to Argo CD",
		Long: "Give applications back to Argo CD, whether they were adopted or hookd has stopped. A running operation is waited out.\n\n" +
			"It renders each app on this machine, to give its objects the metadata by which Argo CD knows the fields that git declares.",
		Example: "  hookd migrate release shop -n argocd\n  hookd migrate release --all",
		RunE: f.run(func(ctx context.Context, s *connect.Session, handover migrate.Handover, apps []*v1alpha1.Application) error {
			w, err := openWorkspaceFor(ctx, s, apps, allowedExec)
			if err != nil {
				return err
			}
			defer w.Close()
			return f.handOver(ctx, s, apps, "released", func(app *v1alpha1.Application) error { return release(ctx, s, handover, &w.Resolver, app) })
		}),
	})
	cmd.Flags().StringSliceVar(&allowedExec, "allow-exec", nil, "credential plugins that cluster Secrets may run")
	return cmd
}

// release gives the app back first: that must work even if it does not render, and hookd would mark its objects again.
func release(ctx context.Context, s *connect.Session, handover migrate.Handover, resolver *target.Resolver, app *v1alpha1.Application) error {
	outcome := handover.Release(ctx, store.NameOf(app))
	if outcome != nil && !errors.Is(outcome, migrate.ErrUnchanged) {
		return outcome
	}
	restored, behind, err := migrate.Restore(ctx, resolver, app)
	if err != nil {
		s.Err.Warn(fmt.Sprintf("%s: its objects may still have hookd's metadata, so run this again later: %v", app.Name, err))
	}
	if len(behind) > 0 {
		s.Err.Warn(fmt.Sprintf("%s: git has moved on for %s; run this again once Argo CD has synced, and check for fields that should have gone", app.Name, status.List(behind)))
	}
	if restored > 0 {
		return nil
	}
	return outcome
}

type handoverFlags struct {
	kube     connect.Flags
	selector string
	all      bool
	timeout  connect.Timeout
}

func (f *handoverFlags) register(cmd *cobra.Command) *cobra.Command {
	f.kube.Register(cmd.Flags())
	f.timeout.Register(cmd.Flags())
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "the applications with these labels")
	cmd.Flags().BoolVar(&f.all, "all", false, "every application in the namespace")
	cmd.MarkFlagsMutuallyExclusive("selector", "all")
	cmd.ValidArgsFunction = f.kube.CompleteNames(v1alpha1.ApplicationResource, 0)
	return cmd
}

func (f *handoverFlags) run(run func(context.Context, *connect.Session, migrate.Handover, []*v1alpha1.Application) error) func(*cobra.Command, []string) error {
	return f.kube.Run(func(ctx context.Context, s *connect.Session, args []string) error {
		apps, err := f.chosen(ctx, s, args)
		if err != nil {
			return err
		}
		handover, err := newHandover(ctx, s)
		if err != nil {
			return err
		}
		return run(ctx, s, handover, apps)
	})
}

func (f *handoverFlags) chosen(ctx context.Context, s *connect.Session, args []string) (apps []*v1alpha1.Application, err error) {
	if selects := f.all || f.selector != ""; selects == (len(args) > 0) {
		return nil, exit.Usagef("give either the names of applications, --selector or --all")
	}
	for _, argument := range args {
		app, err := s.App(ctx, s.Name(argument))
		if err != nil {
			return nil, err
		}
		apps = append(apps, app)
	}
	if len(args) == 0 {
		apps, err = s.Apps(ctx, s.Namespace, f.selector)
	}
	if err == nil && len(apps) == 0 {
		err = exit.Failf("no application in namespace %s matches", s.Namespace)
	}
	return apps, err
}

func newHandover(ctx context.Context, s *connect.Session) (migrate.Handover, error) {
	loaded, err := settings.Load(ctx, s.Client, s.Namespace)
	if err != nil {
		return migrate.Handover{}, err
	}
	actor, err := s.Actor(ctx)
	return migrate.Handover{Actor: actor, Names: appspec.Names{ControlNamespace: s.Namespace}, InstanceLabel: loaded.InstanceLabel}, err
}

// handOver moves each app that can go now, so that one which is syncing or refused holds up no other.
func (f *handoverFlags) handOver(ctx context.Context, s *connect.Session, apps []*v1alpha1.Application, done string, move func(*v1alpha1.Application) error) error {
	total, failed, deadline := len(apps), 0, time.Now().Add(time.Duration(f.timeout))
	for first := true; ; first = false {
		var busy []*v1alpha1.Application
		for _, app := range apps {
			switch err := move(app); {
			case err == nil:
				s.Out.Printf("%s %s\n", s.Label(app), terminal.Green.Of(done))
			case errors.Is(err, migrate.ErrUnchanged):
				s.Out.Printf("%s unchanged\n", s.Label(app))
			case errors.Is(err, migrate.ErrBusy) && (f.timeout == 0 || time.Now().Before(deadline)):
				if busy = append(busy, app); first {
					s.Err.Printf("%s: waiting for its operation to end\n", s.Label(app))
				}
			default:
				failed++
				s.Err.Printf("%s %s: %s\n", s.Label(app), terminal.Red.Of("not "+done), err.Error())
			}
		}
		if apps = busy; len(apps) == 0 {
			break
		}
		select {
		case <-time.After(operationPoll):
		case <-ctx.Done():
			return fmt.Errorf("%d applications were not %s: %w", len(apps), done, ctx.Err())
		}
	}
	if failed > 0 {
		return exit.Failf("%d of %d applications were not %s", failed, total, done)
	}
	return nil
}
