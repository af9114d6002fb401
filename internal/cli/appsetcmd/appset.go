// Package appsetcmd is "hookd appset". None of its commands writes to a cluster.
package appsetcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/runtime"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
)

var plain = terminal.Plain.Of

// Command returns "hookd appset".
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "appset",
		Aliases: []string{"appsets"},
		Short:   "Inspect and try out ApplicationSets",
		Example: "  hookd appset list\n  hookd appset generate previews.yaml",
	}
	flags := &connect.Flags{}
	flags.Register(cmd.PersistentFlags())
	cmd.AddCommand(listCommand(flags), getCommand(flags), generateCommand(flags))
	return cmd
}

func listCommand(flags *connect.Flags) *cobra.Command {
	var format terminal.Format
	cmd := &cobra.Command{Use: "list", Aliases: []string{"ls"}, Short: "List ApplicationSets", Example: "  hookd appset list -A", Args: cobra.NoArgs}
	selector := cmd.Flags().StringP("selector", "l", "", "only sets with these labels")
	everywhere := cmd.Flags().BoolP("all-namespaces", "A", false, "look in every namespace")
	format.Register(cmd, "wide", "name")
	cmd.RunE = flags.Run(func(ctx context.Context, s *connect.Session, _ []string) error {
		namespace := s.Namespace
		if *everywhere {
			namespace = ""
		}
		sets, err := connect.List[v1alpha1.ApplicationSet](ctx, s.Connection, v1alpha1.ApplicationSetResource, namespace, *selector)
		if err != nil {
			return err
		}
		return printSets(s, &format, sets)
	})
	return cmd
}

func printSets(s *connect.Session, format *terminal.Format, sets []*v1alpha1.ApplicationSet) error {
	rows := []terminal.Row{terminal.Header("NAME", "APPS", "HEALTH", "PROBLEM")}
	for _, set := range sets {
		set.ManagedFields = nil
		rows = append(rows, terminal.Row{plain(s.Label(set)), plain(appCount(set)), terminal.State(set.Status.Health.Status), plain(problemOf(set))})
	}
	switch {
	case format.Structured():
		return s.Out.Encode(format, sets)
	case format.String() == "name":
		for _, set := range sets {
			s.Out.Printf("%s\n", s.Label(set))
		}
	case len(sets) == 0:
		s.Err.Printf("No ApplicationSets found.\n")
	default:
		s.Out.WideTable(terminal.WithoutEmptyColumns(rows))
	}
	return nil
}

func appCount(set *v1alpha1.ApplicationSet) string {
	return strconv.FormatInt(max(set.Status.ResourcesCount, int64(len(set.Status.Resources))), 10)
}

func problemOf(set *v1alpha1.ApplicationSet) string {
	if len(set.Status.Conditions) == 0 {
		return "hookd has not looked at it yet"
	}
	return appset.ProblemOf(set)
}

func getCommand(flags *connect.Flags) *cobra.Command {
	var format terminal.Format
	cmd := &cobra.Command{
		Use:               "get SET",
		Short:             "Show an ApplicationSet and its applications",
		Example:           "  hookd appset get previews",
		Args:              cobra.ExactArgs(1),
		ValidArgsFunction: flags.CompleteNames(v1alpha1.ApplicationSetResource, 1),
		RunE: flags.Run(func(ctx context.Context, s *connect.Session, args []string) error {
			set, err := get(ctx, s, args[0])
			if err != nil {
				return err
			}
			if format.Structured() {
				return s.Out.Encode(&format, set)
			}
			apps, err := appsOf(ctx, s, set)
			if err == nil {
				printSet(s, set, apps)
			}
			return err
		}),
	}
	format.Register(cmd, "wide")
	return cmd
}

func get(ctx context.Context, s *connect.Session, argument string) (*v1alpha1.ApplicationSet, error) {
	name := s.Name(argument)
	object, err := s.Client.Resource(v1alpha1.ApplicationSetResource).Namespace(name.Namespace).Get(ctx, name.Name, metav1.GetOptions{})
	if apierrors.IsNotFound(err) && !apierrors.IsUnexpectedServerError(err) {
		return nil, exit.Hint(fmt.Errorf("there is no ApplicationSet %s in namespace %s", name.Name, name.Namespace),
			"Look in every namespace with: %s", s.Suggest("appset list -A"))
	} else if err != nil {
		return nil, err
	}
	object.SetManagedFields(nil)
	set := &v1alpha1.ApplicationSet{}
	return set, runtime.DefaultUnstructuredConverter.FromUnstructured(object.Object, set)
}

// appsOf lists the apps that a set owns, since its status only counts them.
func appsOf(ctx context.Context, s *connect.Session, set *v1alpha1.ApplicationSet) ([]*v1alpha1.Application, error) {
	apps, err := s.Apps(ctx, set.Namespace, "")
	if apierrors.IsForbidden(err) {
		s.Err.Warn("you may not list Applications in namespace " + set.Namespace + ", so the set's are not shown")
		return nil, nil
	}
	return slices.DeleteFunc(apps, func(app *v1alpha1.Application) bool { return !metav1.IsControlledBy(app, set) }), err
}

func printSet(s *connect.Session, set *v1alpha1.ApplicationSet, apps []*v1alpha1.Application) {
	summary := []terminal.Row{
		{terminal.Dim.Of("Name:"), terminal.Bold.Of(s.Label(set))},
		{terminal.Dim.Of("Applications:"), plain(appCount(set))},
		{terminal.Dim.Of("Health Status:"), terminal.State(cmp.Or(set.Status.Health.Status, v1alpha1.HealthUnknown))},
	}
	if problem := problemOf(set); problem != "" {
		summary = append(summary, terminal.Row{terminal.Dim.Of("Problem:"), terminal.Red.Of(problem)})
	}
	s.Out.WideTable(summary)

	rollout := map[string]v1alpha1.ApplicationSetApplicationStatus{}
	for _, status := range set.Status.ApplicationStatus {
		rollout[status.Application] = status
	}
	rows := []terminal.Row{terminal.Header("APPLICATION", "SYNC", "HEALTH", "STEP", "ROLLOUT")}
	for _, app := range apps {
		rows = append(rows, terminal.Row{
			plain(s.Label(app)), terminal.State(app.Status.Sync.Status), terminal.State(app.Status.Health.Status),
			plain(rollout[app.Name].Step), terminal.State(rollout[app.Name].Status),
		})
	}
	if len(rows) > 1 {
		s.Out.Printf("\n")
		s.Out.WideTable(terminal.WithoutEmptyColumns(rows))
	}
}
