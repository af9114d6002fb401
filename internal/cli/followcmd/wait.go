package followcmd

import (
	"context"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/outage"
	"github.com/hookd/hookd/internal/timeline"
)

const (
	shortestCommitPoll = 100 * time.Millisecond
	longestCommitPoll  = 2 * time.Second
	// firstContactPatience is how long a server that has never answered gets, since its URL may simply be wrong.
	firstContactPatience = 20 * time.Second
)

func waitCommitCommand() *cobra.Command {
	var f serverFlags
	var commit string
	timeout := connect.Timeout(30 * time.Minute)
	cmd := &cobra.Command{
		Use:   "wait --commit SHA",
		Short: "Wait until a commit is live",
		Long: "Wait until every application that a commit affects is healthy on it or on a descendant.\n\n" +
			"It fails as soon as one of them fails, and succeeds at once if none is affected.\n" +
			"The exit code is 0 for live, 1 for failed or out of time, and 20 if hookd cannot be asked.",
		Example: "  git push && hookd wait --commit $(git rev-parse HEAD)\n" +
			"  HOOKD_TOKEN=... hookd wait --server https://hookd.example.com --commit $GITHUB_SHA --timeout 10m",
		Args: cobra.NoArgs,
		RunE: f.run(func(ctx context.Context, s *serverSession, _ []string) error {
			if err := timeline.CheckCommit(commit); err != nil {
				return exit.Usagef("--commit: %v", err)
			}
			progress, err := s.awaitCommit(ctx, commit, timeout)
			if err != nil {
				return err
			}
			if f.output.Structured() {
				err = s.out.Encode(&f.output, progress)
			} else {
				s.out.Printf("%s %s\n", terminal.Bold.Of(terminal.ShortRevision(progress.Commit)), progress.Summary)
				s.out.WideTable(s.progressRows(progress))
			}
			if err != nil {
				return err
			}
			return s.commitVerdict(progress, timeout)
		}),
	}
	f.register(cmd)
	cmd.Flags().StringVar(&commit, "commit", "", "the commit's ID, or at least its first 7 digits")
	cmd.Flags().Var(&timeout, "timeout", "how long to wait; 0 for no limit")
	_ = cmd.MarkFlagRequired("commit") // It is defined just above.
	return cmd
}

// awaitCommit returns the last progress that it saw, which is not final if the time ran out. It rides out restarts of hookd.
func (s *serverSession) awaitCommit(parent context.Context, commit string, timeout connect.Timeout) (last timeline.Progress, trouble error) {
	began := time.Now()
	ctx, cancel := timeout.Limit(parent)
	defer cancel()
	display := s.err.Progress()
	defer display.Stop()
	for ctx.Err() == nil {
		switch progress, err := s.Commit(ctx, commit); {
		case err == nil && (progress.State == timeline.StateLive || progress.State == timeline.StateFailed):
			return progress, nil
		case err == nil:
			last, trouble = progress, nil
			display.Update(progress.Summary, s.progressRows(progress)...)
		case ctx.Err() != nil:
		case !outage.Is(err), last.State == "" && time.Since(began) > firstContactPatience:
			return last, err
		default:
			trouble = err
			display.Update("Waiting for hookd to answer")
		}
		select {
		case <-ctx.Done():
		case <-time.After(min(max(time.Since(began)/10, shortestCommitPoll), longestCommitPoll)):
		}
	}
	switch {
	case parent.Err() != nil:
		return last, exit.Silently(exit.Interrupted)
	case trouble == nil && last.State == "":
		return last, fmt.Errorf("hookd did not answer within %s", &timeout)
	}
	return last, trouble
}

func (s *serverSession) progressRows(progress timeline.Progress) (rows []terminal.Row) {
	for _, app := range progress.Apps {
		rows = append(rows, terminal.Row{terminal.Plain.Of(s.label(app.Ref)), verdictText(app.State), terminal.Plain.Of(app.Reason)})
	}
	if progress.MoreApps > 0 {
		rows = append(rows, terminal.Row{terminal.Dim.Of(fmt.Sprintf("and %d more", progress.MoreApps)), {}, {}})
	}
	return rows
}

func (s *serverSession) commitVerdict(progress timeline.Progress, timeout connect.Timeout) error {
	if progress.State == timeline.StateLive {
		return nil
	}
	err := exit.Failf("commit %s is not live after %s", terminal.ShortRevision(progress.Commit), &timeout)
	if progress.State == timeline.StateFailed {
		err = exit.Failf("commit %s has failed", terminal.ShortRevision(progress.Commit))
	}
	switch {
	case progress.State == timeline.StateUnknown:
		return exit.Hint(err, "Has it been pushed? See what hookd has heard with: hookd pushes")
	case len(progress.Apps) == 0 || progress.Apps[0].State != progress.State:
		return exit.Hint(fmt.Errorf("%w: %s", err, progress.Summary), "See: hookd doctor")
	}
	app := progress.Apps[0]
	err = fmt.Errorf("%w: %s: %s", err, s.label(app.Ref), app.Reason)
	if app.Kind == v1alpha1.ApplicationSetKind {
		return exit.Hint(err, "See: hookd appset get %s/%s", app.Namespace, app.Name)
	}
	return exit.Hint(err, "See: hookd explain %s/%s", app.Namespace, app.Name)
}
