package appsetcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appset"
	"github.com/hookd/hookd/internal/appset/generate"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/cli/workspace"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/planner"
	"github.com/hookd/hookd/internal/repourl"
)

func generateCommand(flags *connect.Flags) *cobra.Command {
	var format terminal.Format
	cmd := &cobra.Command{
		Use:   "generate FILE | SET",
		Short: "Show the applications that an ApplicationSet would make",
		Long: "Show the applications that an ApplicationSet would make, from a file, from standard input (-) or from the cluster.\n\n" +
			"The generators run on this machine, and nothing is created.",
		Example: "  hookd appset generate previews.yaml\n  hookd appset generate previews -o yaml",
		Args:    cobra.ExactArgs(1),
		RunE: flags.Run(func(ctx context.Context, s *connect.Session, args []string) error {
			sets, err := load(ctx, s, args[0])
			if err != nil {
				return err
			}
			apps := []*v1alpha1.Application{}
			for _, set := range sets {
				generated, err := applicationsOf(ctx, s, set)
				if err != nil {
					return fmt.Errorf("ApplicationSet %s: %w", set.Name, err)
				}
				apps = append(apps, generated...)
			}
			return printApps(s, &format, apps)
		}),
	}
	format.Register(cmd, "wide", "name")
	return cmd
}

func load(ctx context.Context, s *connect.Session, argument string) ([]*v1alpha1.ApplicationSet, error) {
	info, err := os.Stat(argument)
	if argument == "-" || err == nil && !info.IsDir() || slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(argument)) {
		return connect.ReadManifests[v1alpha1.ApplicationSet](s, argument, v1alpha1.ApplicationSetKind)
	}
	set, err := get(ctx, s, argument)
	return []*v1alpha1.ApplicationSet{set}, err
}

func applicationsOf(ctx context.Context, s *connect.Session, set *v1alpha1.ApplicationSet) (apps []*v1alpha1.Application, err error) {
	set.Namespace = cmp.Or(set.Namespace, s.Namespace)
	result, err := runGenerators(ctx, s, set)
	if err != nil {
		return nil, err
	}
	s.Err.Warn(result.Warnings...)
	for _, generated := range result.Apps {
		if generated.Problem != nil {
			err = errors.Join(err, exit.Failf("application %s: %w", generated.Name, generated.Problem))
			continue
		}
		app := generated.Application.DeepCopy()
		app.APIVersion, app.Kind, app.Namespace = v1alpha1.APIVersion, v1alpha1.ApplicationKind, set.Namespace
		apps = append(apps, app)
	}
	return apps, err
}

func runGenerators(ctx context.Context, s *connect.Session, set *v1alpha1.ApplicationSet) (generate.Result, error) {
	generator, err := appset.Parse(set)
	if err != nil {
		return generate.Result{}, exit.With(exit.Failed, err)
	}
	facts := generator.Facts()
	w, err := workspace.Open(ctx, workspace.Config{Connection: s.Connection, ControlNamespace: s.Namespace, RepoURLs: facts.GitURLs})
	if err != nil {
		return generate.Result{}, err
	}
	defer w.Close()
	if facts.UsesClusters && w.ClustersUnknown {
		return generate.Result{}, fmt.Errorf("a clusters generator needs permission to list Secrets in namespace %s", s.Namespace)
	}
	session := w.Planner.Begin(planner.Reader{App: set.Name, Project: facts.Project, NotBefore: time.Now(), Detached: true})
	defer session.Close()
	hosts := appset.NewHosts(s.Client, set.Namespace, w.Repositories)
	result, err := generator.Run(ctx, generate.Sources{Git: appset.SessionGit{Session: session}, Clusters: w.Clusters, Forges: hosts})
	if outage.Is(err) || apierrors.IsForbidden(err) {
		return result, err
	}
	return result, exit.With(exit.Failed, err)
}

func printApps(s *connect.Session, format *terminal.Format, apps []*v1alpha1.Application) error {
	switch {
	case format.Structured():
		return s.Out.Encode(format, apps)
	case format.String() == "name":
		for _, app := range apps {
			s.Out.Printf("%s\n", s.Label(app))
		}
		return nil
	case len(apps) == 0:
		s.Err.Printf("The generators yield no applications.\n")
		return nil
	}
	rows := []terminal.Row{terminal.Header("NAME", "PROJECT", "CLUSTER", "NAMESPACE", "REPO", "PATH", "CHART", "TARGET")}
	for _, app := range apps {
		var source v1alpha1.ApplicationSource
		if sources := appspec.Sources(app); len(sources) > 0 {
			source = sources[0]
		}
		destination := app.Spec.Destination
		rows = append(rows, terminal.Row{
			plain(s.Label(app)), plain(app.Spec.Project), plain(cmp.Or(destination.Name, destination.Server)), plain(destination.Namespace),
			plain(repourl.Redact(source.RepoURL)), plain(source.Path), plain(source.Chart), plain(source.TargetRevision),
		})
	}
	s.Out.WideTable(terminal.WithoutEmptyColumns(rows))
	return nil
}
