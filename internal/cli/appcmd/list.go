package appcmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/clusters"
	"github.com/hookd/hookd/internal/repourl"
	"github.com/hookd/hookd/internal/target"
)

type listFlags struct {
	selector, repo, cluster string
	projects                []string
	everywhere, problems    bool
	format                  terminal.Format
}

func listCommand(flags *connect.Flags) *cobra.Command {
	var f listFlags
	cmd := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "List applications, and what is wrong with any",
		Example: "  hookd app list --problems\n  hookd app list -l tier=web -p shop -o name",
		Args:    cobra.NoArgs,
		RunE:    run(flags, f.run),
	}
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "only applications with these labels")
	cmd.Flags().StringSliceVarP(&f.projects, "project", "p", nil, "only those of these projects")
	cmd.Flags().StringVarP(&f.repo, "repo", "r", "", "only those that read this repository, however its URL is spelled")
	cmd.Flags().StringVarP(&f.cluster, "cluster", "c", "", "only those whose destination has this name or URL")
	cmd.Flags().BoolVarP(&f.everywhere, "all-namespaces", "A", false, "look in every namespace")
	cmd.Flags().BoolVar(&f.problems, "problems", false, "only those that are not synced and healthy, or are failing, paused or held")
	f.format.Register(cmd, "wide", "name")
	return cmd
}

func (f *listFlags) run(ctx context.Context, s session, _ []string) error {
	namespace := s.Namespace
	if f.everywhere {
		namespace = ""
	}
	apps, err := s.Apps(ctx, namespace, f.selector)
	if err != nil {
		return err
	}
	found := len(apps)
	apps = slices.DeleteFunc(apps, func(app *v1alpha1.Application) bool { return !f.takes(app) })
	switch {
	case f.format.Structured():
		return s.encodeApps(&f.format, apps, true)
	case f.format.String() == "name":
		for _, app := range apps {
			s.Out.Printf("%s\n", s.Label(app))
		}
	case len(apps) > 0:
		f.print(s, apps)
	case found > 0 && f.problems:
		s.Err.Printf("No problems.\n")
	case found > 0 || f.everywhere || f.selector != "":
		s.Err.Printf("No applications match.\n")
	default:
		s.Err.Printf("No applications in namespace %s. Look in every namespace with: %s\n", namespace, s.Suggest("app list -A"))
	}
	return nil
}

func (f *listFlags) takes(app *v1alpha1.Application) bool {
	reads := func(source v1alpha1.ApplicationSource) bool { return sameRepository(source.RepoURL, f.repo) }
	return inProjects(app, f.projects) &&
		(f.repo == "" || slices.ContainsFunc(appspec.Sources(app), reads)) &&
		(f.cluster == "" || deploysTo(app.Spec.Destination, f.cluster)) &&
		(!f.problems || problemOf(app) != "")
}

func sameRepository(a, b string) bool {
	keyA, errA := repourl.Key(a)
	keyB, errB := repourl.Key(b)
	return a == b || errA == nil && errB == nil && keyA == keyB
}

func deploysTo(destination v1alpha1.ApplicationDestination, cluster string) bool {
	names := []string{destination.Name, destination.Server}
	if destination.Name == clusters.LocalName || destination.Server == clusters.LocalServer {
		names = []string{clusters.LocalName, clusters.LocalServer}
	}
	return slices.Contains(names, cluster)
}

func (f *listFlags) print(s session, apps []*v1alpha1.Application) {
	wide := f.format.String() == "wide"
	rows := []terminal.Row{terminal.Header("NAME", "SYNC", "HEALTH", "REVISION", "POLICY", "SYNCED", "PROJECT", "DESTINATION", "SOURCE", "PROBLEM")}
	for _, app := range apps {
		var synced, project, destination, source string
		if history := app.Status.History; len(history) > 0 {
			synced = terminal.Ago(history[len(history)-1].DeployedAt.Time)
		}
		if sources := appspec.Sources(app); wide && len(sources) > 0 {
			project, destination, source = target.ProjectOf(app), destinationOf(app), describeSource(sources[0])
			if len(sources) > 1 {
				source += " and " + count(len(sources)-1, "other")
			}
		}
		rows = append(rows, terminal.Row{
			plain(s.Label(app)), syncStatus(app), healthStatus(app), plain(revisionsOf(app.Status.Sync.Revision, app.Status.Sync.Revisions)),
			policyOf(app), plain(synced), plain(project), plain(destination), plain(source), plain(problemOf(app)),
		})
	}
	if rows = terminal.WithoutEmptyColumns(rows); wide || f.problems {
		s.Out.WideTable(rows)
	} else {
		s.Out.Table(rows)
	}
}
