package cli

import (
	"encoding/json"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/review"
)

var planFormats = []string{"text", "markdown", "json"}

type planOptions struct {
	review.Config
	format string
	limit  int
}

func planCommand() *cobra.Command {
	var o planOptions
	cmd := &cobra.Command{
		Use:   "plan --apps FILE_OR_DIR --base REV",
		Short: "Show what a change in git would do to the applications, without a cluster",
		Long: "Plan renders the applications of a git clone at two commits and shows the difference, deletions first.\n" +
			"It exits with 1 if something fails to render at head, and with 2 if it could make no plan.",
		Example: "  hookd plan --apps argocd/ --base \"$(git merge-base origin/main HEAD)\"\n" +
			"  hookd plan --apps root.yaml --base HEAD^1 --branch main --format markdown > plan.md",
		Args:        cobra.NoArgs,
		Annotations: map[string]string{exit.UsageCodeAnnotation: "true"},
		RunE:        func(cmd *cobra.Command, _ []string) error { return o.run(cmd) },
	}
	flags := cmd.Flags()
	flags.StringArrayVar(&o.Apps, "apps", nil, "file or folder of Applications and ApplicationSets (repeatable)")
	flags.StringVar(&o.Base, "base", "", "the commit before the change, such as the merge base; it is used as given")
	flags.StringVar(&o.Head, "head", "HEAD", "the commit after the change")
	flags.StringVar(&o.format, "format", "text", "text, markdown or json")
	flags.StringVar(&o.Branch, "branch", "", "the branch that the change goes to (default: whichever an application follows)")
	flags.StringArrayVar(&o.Repos, "repo", nil, "a repoURL that stands for this clone, besides those of its remotes (repeatable)")
	flags.StringVarP(&o.Namespace, "namespace", "n", "", "hookd's namespace (default: the one that most of --apps name)")
	flags.StringVar(&o.Capabilities.KubeVersion, "kube-version", "", "the Kubernetes version that charts see")
	flags.StringSliceVar(&o.Capabilities.APIVersions, "api-versions", nil, "further API versions that charts see")
	flags.BoolVar(&o.KustomizeLoadsAnywhere, "kustomize-load-anywhere", false, "let a kustomization read files outside its folder, as LoadRestrictionsNone does")
	flags.BoolVar(&o.RenderAll, "render-all", false, "also render the applications that the change cannot affect, to find those that are broken already")
	flags.IntVar(&o.limit, "max-length", review.CommentLimit, "the most bytes of Markdown to print")
	// This fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions(planFormats, cobra.ShellCompDirectiveNoFileComp))
	return cmd
}

func (o *planOptions) run(cmd *cobra.Command) error {
	switch {
	case len(o.Apps) == 0 || o.Base == "":
		return exit.Usagef("--apps and --base are required")
	case !slices.Contains(planFormats, o.format):
		return exit.Usagef("--format must be text, markdown or json, not %q", o.format)
	case o.limit < review.MinLimit:
		return exit.Usagef("--max-length must be at least %d", review.MinLimit)
	}
	plan, err := review.Run(cmd.Context(), o.Config)
	if err == nil {
		err = o.print(cmd.OutOrStdout(), plan)
	}
	if err != nil {
		return exit.With(exit.DiffUsage, err)
	}
	if len(plan.Failures) > 0 {
		return exit.Failf("%d failed at head; the plan says why", len(plan.Failures))
	}
	return nil
}

func (o *planOptions) print(out io.Writer, plan *review.Plan) (err error) {
	switch o.format {
	case "markdown":
		_, err = io.WriteString(out, plan.Markdown(o.limit))
	case "json":
		encoder := json.NewEncoder(out)
		encoder.SetIndent("", "  ")
		err = encoder.Encode(plan)
	default:
		printReview(terminal.NewPrinter(out), plan)
	}
	return err
}

func printReview(p *terminal.Printer, plan *review.Plan) {
	var destructive []terminal.Row
	for _, app := range plan.Apps {
		for _, change := range app.Changes {
			if change.Action.Destroys() {
				destructive = append(destructive, terminal.Row{reviewAction(change.Action), {Value: change.Key().String()}, {Value: "in " + app.Name}, {Value: change.Reason}})
			}
		}
	}
	if len(destructive) > 0 {
		p.Printf("%s\n", terminal.Bold.Of("Deletions and recreations"))
		p.WideTable(destructive)
		p.Printf("\n")
	}
	for _, app := range plan.Apps {
		printReviewedApp(p, app)
	}
	for _, note := range plan.Notes {
		p.Printf("%s %s\n", terminal.Yellow.Of("Not covered:"), note.String())
	}
	for _, failure := range plan.Failures {
		p.Printf("%s %s\n", terminal.Red.Of("Failed at head:"), failure.String())
	}
	p.Printf("%s\n", terminal.Bold.Of(plan.Summary()))
}

func printReviewedApp(p *terminal.Printer, app review.App) {
	p.Printf("%s (%s)\n", terminal.Bold.Of("Application "+app.Name), string(app.State))
	for _, warning := range app.Warnings {
		p.Printf("  %s %s\n", terminal.Yellow.Of("note:"), warning)
	}
	p.Diff("    ", app.Diff)
	for _, change := range app.Changes {
		p.Printf("  %s %s", reviewAction(change.Action), change.Key().String())
		if change.Reason != "" {
			p.Printf(": %s", change.Reason)
		}
		p.Printf("\n")
		p.Diff("    ", change.Diff)
	}
	p.Printf("\n")
}

func reviewAction(action review.Action) terminal.Text {
	switch {
	case action.Destroys():
		return terminal.Red.Of(string(action))
	case action == review.Create:
		return terminal.Green.Of(string(action))
	}
	return terminal.Yellow.Of(string(action))
}
