package appcmd

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/cli/workspace"
	"github.com/hookd/hookd/internal/preview"
)

type diffFlags struct {
	source            sourceFlags
	format            terminal.Format
	audit, useExit    bool
	codeForDifference int
}

func diffCommand(flags *connect.Flags) *cobra.Command {
	var f diffFlags
	cmd := forOneApp(flags, &cobra.Command{
		Use:   "diff APP",
		Short: "Show what a sync would do, and who changed what has drifted",
		Long: "Show what a sync would do, and who changed what has drifted. The values of Secrets are hidden.\n\n" +
			"It fetches and renders on this machine, so it works while hookd is down, and it changes nothing.\n" +
			"Exits with 0 if the cluster matches, 1 if it differs, 2 for bad usage and 20 for any other failure.",
		Example:     "  hookd app diff shop\n  hookd app diff shop --revision my-branch --exit-code=false\n  hookd app diff shop --local ./apps/shop",
		Annotations: map[string]string{exit.UsageCodeAnnotation: ""},
	}, f.run)
	f.source.register(cmd)
	f.format.Register(cmd)
	cmd.Flags().Bool("refresh", false, "fetch first, which diff always does")
	cmd.Flags().BoolVar(&f.audit, "hard-refresh", false, "also have the API server check the objects that look in sync")
	cmd.Flags().BoolVar(&f.useExit, "exit-code", true, "exit with --diff-exit-code if there is a difference")
	cmd.Flags().IntVar(&f.codeForDifference, "diff-exit-code", exit.Failed, "exit code for a difference")
	return cmd
}

func (f *diffFlags) run(ctx context.Context, s session, name types.NamespacedName) error {
	app, err := s.App(ctx, name)
	if err != nil {
		return err
	}
	var report *preview.Report
	err = f.source.preview(ctx, s, app, func(w *workspace.Workspace, options preview.Options) (err error) {
		options.Audit = f.audit
		report, err = preview.Diff(ctx, &w.Resolver, app, options)
		return err
	})
	if err != nil {
		return err
	}
	s.Err.Warn(report.Warnings...)
	if f.format.Structured() {
		err = s.Out.Encode(&f.format, report)
	} else {
		s.printReport(s.Label(app), report)
	}
	if err == nil && report.Differs && f.useExit {
		return exit.Silently(f.codeForDifference)
	}
	return err
}

// actionLooks are in the order of the summary.
var actionLooks = []struct {
	action preview.Action
	sign   string
	color  terminal.Color
	tally  string
}{
	{preview.Create, "+", terminal.Green, "%d to create"},
	{preview.Update, "~", terminal.Yellow, "%d to update"},
	{preview.Recreate, "!", terminal.Red, "%d to recreate"},
	{preview.Prune, "-", terminal.Red, "%d to prune"},
	{preview.Hook, ">", terminal.Cyan, "%d to run"},
	{preview.Keep, "=", terminal.Dim, "%d kept"},
	{preview.Unknown, "?", terminal.Dim, "%d not compared"},
}

// printReport leaves stdout empty when nothing differs, since scripts test for that.
func (s session) printReport(name string, report *preview.Report) {
	out := s.Out
	if !report.Differs {
		out = s.Err
	}
	for _, change := range report.Changes {
		if report.Differs || change.Action != preview.Hook {
			printChange(out, change)
		}
	}
	source := cmp.Or(revisionsOf("", report.Revisions), "the local files")
	var tallies []string
	for _, look := range actionLooks {
		if n := report.Count(look.action); n > 0 && (report.Differs || look.action != preview.Hook) {
			tallies = append(tallies, fmt.Sprintf(look.tally, n))
		}
	}
	tallies = append(tallies, fmt.Sprintf("%d unchanged", report.Unchanged))
	verdict := terminal.Green.Of("matches")
	if report.Differs {
		verdict = terminal.Yellow.Of("differs from")
	}
	out.Printf("%s %s %s: %s\n", terminal.Bold.Of(name), verdict, source, strings.Join(tallies, ", "))
}

func printChange(out *terminal.Printer, change preview.Change) {
	for _, look := range actionLooks {
		if look.action == change.Action {
			out.Printf("%s %s", look.color.Of(look.sign+" "+string(change.Action)), terminal.Bold.Of(change.Key().String()))
		}
	}
	if change.Action == preview.Hook {
		change.Reason = string(change.Phase)
	}
	if change.Reason != "" {
		out.Printf(": %s", change.Reason)
	}
	out.Printf("\n")
	if change.Problem != "" {
		out.Printf("  %s %s\n", terminal.Red.Of("would fail:"), change.Problem)
	}
	for _, drift := range change.Drift {
		when := ""
		if !drift.At.IsZero() {
			when = " " + terminal.Ago(drift.At)
		}
		out.Printf("  %s %s was set by %s%s\n", terminal.Yellow.Of("drift:"), drift.Field, terminal.Bold.Of(drift.Manager), when)
	}
	out.Diff("    ", change.Diff)
	out.Printf("\n")
}
