package migratecmd

import (
	"context"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/cli/workspace"
	"github.com/hookd/hookd/internal/doctor"
	"github.com/hookd/hookd/internal/migrate"
)

type checkFlags struct {
	kube          connect.Flags
	output        terminal.Format
	selector      string
	allNamespaces bool
	allowedExec   []string
}

func checkCommand() *cobra.Command {
	var f checkFlags
	cmd := &cobra.Command{
		Use:   "check [APP...]",
		Short: "Say what moving from Argo CD would change",
		Long: "Say for each application that it is ready, or what is unsupported or would change on the first sync, " +
			"and list the settings that hookd would not honour.\n\n" +
			"It fetches and renders on this machine and writes nothing. The exit code is 1 unless every application is ready.",
		Example:           "  hookd migrate check -n argocd\n  hookd migrate check -l team=payments\n  hookd migrate check -o json | jq -r .rbac",
		ValidArgsFunction: f.kube.CompleteNames(v1alpha1.ApplicationResource, 0),
		RunE:              f.kube.Run(f.run),
	}
	f.kube.Register(cmd.Flags())
	f.output.Register(cmd)
	cmd.Flags().StringVarP(&f.selector, "selector", "l", "", "only the applications and sets with these labels")
	cmd.Flags().BoolVarP(&f.allNamespaces, "all-namespaces", "A", false, "also those outside Argo CD's namespace")
	cmd.Flags().StringSliceVar(&f.allowedExec, "allow-exec", nil, "credential plugins that cluster Secrets may run")
	return cmd
}

func (f *checkFlags) run(ctx context.Context, s *connect.Session, args []string) error {
	selector, err := labels.Parse(f.selector)
	if err != nil {
		return exit.Usagef("--selector: %w", err)
	}
	in, err := f.list(ctx, s)
	if err != nil {
		return err
	}
	for _, name := range args {
		if !slices.ContainsFunc(in.Apps, func(app *v1alpha1.Application) bool { return s.Label(app) == name }) {
			return apierrors.NewNotFound(v1alpha1.ApplicationResource.GroupResource(), name)
		}
	}
	chosen := func(object metav1.Object) bool {
		return selector.Matches(labels.Set(object.GetLabels())) && (len(args) == 0 || slices.Contains(args, s.Label(object)))
	}
	apps := slices.DeleteFunc(slices.Clone(in.Apps), func(app *v1alpha1.Application) bool { return !chosen(app) })
	sets := slices.DeleteFunc(slices.Clone(in.Sets), func(set *v1alpha1.ApplicationSet) bool { return len(args) > 0 || !chosen(set) })
	if len(apps)+len(sets) == 0 {
		return exit.Failf("no application in namespace %s matches", s.Namespace)
	}

	w, err := openWorkspaceFor(ctx, s, apps, f.allowedExec)
	if err != nil {
		return err
	}
	defer w.Close()
	in.Resolver = &w.Resolver
	report, err := in.Check(ctx, apps, sets)
	if err != nil {
		return err
	}
	if f.output.Structured() {
		err = s.Out.Encode(&f.output, report)
	} else {
		printCheck(s.Out, report)
	}
	if err == nil && report.Count(migrate.Ready) < len(report.Results) {
		return exit.Silently(exit.Failed)
	}
	return err
}

func (f *checkFlags) list(ctx context.Context, s *connect.Session) (in migrate.Installation, err error) {
	namespace := s.Namespace
	if in.Client = s.Client; f.allNamespaces {
		namespace = metav1.NamespaceAll
	}
	if in.Apps, err = s.Apps(ctx, namespace, ""); err != nil {
		return in, err
	}
	// The report says so if the CRD is missing.
	if in.Sets, err = connect.List[v1alpha1.ApplicationSet](ctx, s.Connection, v1alpha1.ApplicationSetResource, namespace, ""); apierrors.IsNotFound(err) {
		return in, nil
	}
	return in, err
}

func openWorkspaceFor(ctx context.Context, s *connect.Session, apps []*v1alpha1.Application, allowedExec []string) (*workspace.Workspace, error) {
	w, err := workspace.Open(ctx, workspace.Config{Connection: s.Connection, ControlNamespace: s.Namespace, RepoURLs: appspec.RepoURLs(apps...), AllowedExec: allowedExec})
	if err != nil {
		return nil, err
	}
	s.Err.Warn(w.Warnings...)
	return w, nil
}

var verdictColors = map[migrate.Verdict]terminal.Color{
	migrate.Ready: terminal.Green, migrate.Differs: terminal.Yellow, migrate.Unsupported: terminal.Red, migrate.Failed: terminal.Red,
}

func printCheck(out *terminal.Printer, report *migrate.Report) {
	rows := []terminal.Row{terminal.Header("KIND", "NAME", "VERDICT", "REASON")}
	for _, r := range report.Results {
		rows = append(rows, terminal.Row{{Value: r.Kind}, {Value: r.Name}, verdictColors[r.Verdict].Of(string(r.Verdict)), {Value: r.Reason}})
	}
	out.WideTable(terminal.WithoutEmptyColumns(rows))
	for _, result := range report.Results {
		printResult(out, result)
	}
	if len(report.Settings) > 0 {
		out.Printf("\n%s\n", terminal.Bold.Of("Settings that hookd does not honour"))
	}
	for _, finding := range report.Settings {
		out.Printf("  %s: %s\n", finding.Key, finding.Reason)
	}
	if report.RBAC != "" {
		out.Printf("\n%s\n", terminal.Bold.Of("Kubernetes RBAC that comes closest; check the subjects' names and kinds"))
	}
	for line := range strings.Lines(report.RBAC) {
		out.Printf("%s\n", strings.TrimSuffix(line, "\n"))
	}
	if report.CRDs.Verdict != doctor.OK {
		out.Printf("\n%s %s\n  %s\n", terminal.Bold.Of("CRDs:"), report.CRDs.Detail, report.CRDs.Remedy)
	}
	out.Printf("\n%d of %d ready\n", report.Count(migrate.Ready), len(report.Results))
}

func printResult(out *terminal.Printer, result migrate.Result) {
	if len(result.Changes)+len(result.Notes) > 0 {
		out.Printf("\n%s\n", terminal.Bold.Of(result.Name))
	}
	for _, note := range result.Notes {
		out.Printf("  note: %s\n", note)
	}
	for _, change := range result.Changes {
		words := []string{string(change.Action), change.Key().String()}
		for _, detail := range []string{change.Reason, change.Problem} {
			if detail != "" {
				words = append(words, "("+detail+")")
			}
		}
		out.Printf("  %s\n", strings.Join(words, " "))
		out.Diff("    ", change.Diff)
	}
}
