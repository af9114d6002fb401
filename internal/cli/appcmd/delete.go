package appcmd

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/store"
)

type deleteFlags struct {
	selection          selection
	timeout            connect.Timeout
	cascade, yes, wait bool
	propagation        string
}

func deleteCommand(flags *connect.Flags) *cobra.Command {
	var f deleteFlags
	cmd := &cobra.Command{
		Use:     "delete APP... | -l SELECTOR",
		Short:   "Delete applications, and the objects they deployed",
		Long:    "Delete applications, and the objects they deployed. On a terminal it asks first.",
		Example: "  hookd app delete shop --wait\n  hookd app delete shop --cascade=false    # leave its objects running",
		RunE:    run(flags, f.run),
	}
	f.selection.register(flags, cmd)
	f.timeout.Register(cmd.Flags())
	cmd.Flags().BoolVar(&f.cascade, "cascade", true, "delete the objects too")
	cmd.Flags().StringVarP(&f.propagation, "propagation-policy", "p", "", "foreground or background (default: as the app's finalizer says, or foreground)")
	cmd.Flags().BoolVarP(&f.yes, "yes", "y", false, "do not ask")
	cmd.Flags().BoolVar(&f.wait, "wait", false, "wait until the applications are gone")
	return cmd
}

func (f *deleteFlags) run(ctx context.Context, s session, args []string) error {
	policies := map[string]metav1.DeletionPropagation{"": "", "foreground": metav1.DeletePropagationForeground, "background": metav1.DeletePropagationBackground}
	propagation, ok := policies[strings.ToLower(f.propagation)]
	if !ok {
		return exit.Usagef("--propagation-policy is foreground or background, not %q", f.propagation)
	}
	apps, err := f.selection.apps(ctx, s, args)
	if err != nil {
		return err
	}
	if !f.yes && !s.Err.Confirm(ctx, s.Cmd.InOrStdin(), f.question(s, apps)) {
		return exit.Failf("nothing was deleted")
	}
	ctx, cancel := f.timeout.Limit(ctx)
	defer cancel()
	actor, err := s.Actor(ctx)
	if err != nil {
		return err
	}
	var deleting []*v1alpha1.Application
	var refused error
	for _, app := range apps {
		written, err := actor.Delete(ctx, store.NameOf(app), actions.DeleteOptions{Cascade: f.cascade, Propagation: propagation})
		if refused = errors.Join(refused, s.advise(err, s.Label(app))); err == nil {
			deleting = append(deleting, written)
			f.printOutcome(s, written)
		}
	}
	if f.wait {
		return errors.Join(refused, s.awaitDeletion(ctx, deleting))
	}
	return refused
}

func (f *deleteFlags) question(s session, apps []*v1alpha1.Application) string {
	var names []string
	objects := 0
	for _, app := range apps {
		names, objects = append(names, s.Label(app)), objects+len(app.Status.Resources)
	}
	if f.cascade {
		return fmt.Sprintf("Delete %s, and %s in the cluster?", status.List(names), count(objects, "object"))
	}
	return fmt.Sprintf("Delete %s, and leave %s running?", status.List(names), count(objects, "object"))
}

func (f *deleteFlags) printOutcome(s session, app *v1alpha1.Application) {
	if manager := actions.ManagedBy(app); manager != "" {
		s.Err.Warn(fmt.Sprintf("%s declares %s, and may create it again", manager, s.Label(app)))
	}
	switch name := terminal.Bold.Of(s.Label(app)); {
	case !f.cascade:
		s.Out.Printf("%s: its objects stay, and the application is deleted\n", name)
	case !f.wait:
		s.Out.Printf("%s: being deleted, with its objects\n", name)
	}
}

func (s session) awaitDeletion(ctx context.Context, apps []*v1alpha1.Application) error {
	feed, err := s.watch(ctx, apps)
	if err != nil {
		return err
	}
	var goals []*goal
	for _, app := range apps {
		goals = append(goals, &goal{app: app, deletion: true, check: s.checkDeletion})
	}
	if err := s.await(ctx, feed, goals); err != nil {
		return err
	}
	for _, app := range apps {
		s.Out.Printf("%s: gone\n", terminal.Bold.Of(s.Label(app)))
	}
	return nil
}

func (s session) checkDeletion(app *v1alpha1.Application) (pending string, err error) {
	if app.DeletionTimestamp == nil {
		return "nobody has deleted it yet", nil
	}
	if waiting := actions.PendingDeletions(app); len(waiting) > 0 {
		return s.needsApproval(app, waiting), nil
	}
	return problemOf(app), nil
}
