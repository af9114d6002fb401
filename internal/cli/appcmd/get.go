package appcmd

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/actions"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/operation"
	"github.com/hookd/hookd/internal/status"
	"github.com/hookd/hookd/internal/target"
)

type getFlags struct {
	refresh, hardRefresh      bool
	showOperation, showParams bool
	timeout                   connect.Timeout
	format                    terminal.Format
}

func getCommand(flags *connect.Flags) *cobra.Command {
	var f getFlags
	cmd := forOneApp(flags, &cobra.Command{
		Use:     "get APP",
		Short:   "Show whether an application is live, and if not, why",
		Example: "  hookd app get shop\n  hookd app get shop --refresh -o json | jq -r .status.sync.revision",
	}, f.run)
	cmd.Flags().BoolVar(&f.refresh, "refresh", false, "have hookd fetch and compare first")
	cmd.Flags().BoolVar(&f.hardRefresh, "hard-refresh", false, "the same, and have the API server check every object")
	cmd.Flags().BoolVar(&f.showOperation, "show-operation", false, "show what the last sync did to each object")
	cmd.Flags().BoolVar(&f.showParams, "show-params", false, "show Helm and Kustomize overrides")
	f.timeout.Register(cmd.Flags())
	f.format.Register(cmd, "wide")
	return cmd
}

func (f *getFlags) run(ctx context.Context, s session, name types.NamespacedName) error {
	ctx, cancel := f.timeout.Limit(ctx)
	defer cancel()
	app, err := f.read(ctx, s, name)
	if err != nil {
		return err
	}
	if f.format.Structured() {
		return s.Out.Encode(&f.format, forPrograms(app))
	}
	s.Out.WideTable(s.summary(app))
	for _, section := range []struct {
		wanted bool
		rows   []terminal.Row
		header []string
	}{
		{true, conditionRows(app), []string{"CONDITION", "MESSAGE"}},
		{f.showParams, parameterRows(app), []string{"SOURCE", "PARAMETER", "VALUE"}},
		{f.showOperation, resultRows(app.Status.OperationState), []string{"KIND", "NAMESPACE", "NAME", "RESULT", "HOOK", "MESSAGE"}},
		{true, resourceRows(app, app.Status.Resources), []string{"KIND", "NAMESPACE", "NAME", "SYNC", "HEALTH", "MESSAGE"}},
	} {
		if section.wanted && len(section.rows) > 0 {
			s.Out.Printf("\n")
			s.printSection(section.rows, section.header...)
		}
	}
	if step := s.nextStep(app); step != "" {
		s.Out.Printf("\n%s\n", step)
	}
	return nil
}

func (f *getFlags) read(ctx context.Context, s session, name types.NamespacedName) (*v1alpha1.Application, error) {
	if !f.refresh && !f.hardRefresh {
		return s.App(ctx, name)
	}
	actor, err := s.Actor(ctx)
	if err != nil {
		return nil, err
	}
	refreshed, err := s.awaitOne(ctx, name, func() (*goal, error) {
		app, err := actor.Refresh(ctx, name, f.hardRefresh)
		return &goal{app: app, check: func(app *v1alpha1.Application) (string, error) {
			if appspec.AwaitsRefresh(app) {
				return awaitingHookd, nil
			}
			return "", nil
		}}, err
	})
	if err != nil {
		return nil, err
	}
	return refreshed.app, refreshed.err
}

func (s session) summary(app *v1alpha1.Application) (rows []terminal.Row) {
	add := func(label string, value terminal.Text) {
		if value.Value != "" {
			rows = append(rows, terminal.Row{terminal.Dim.Of(label), value})
		}
	}
	add("Name:", terminal.Bold.Of(s.Label(app)))
	add("Project:", plain(target.ProjectOf(app)))
	add("Managed by:", plain(actions.ManagedBy(app)))
	for _, source := range appspec.Sources(app) {
		add("Source:", plain(describeSource(source)))
	}
	add("Destination:", plain(destinationOf(app)))
	policy := policyOf(app)
	if pause := actions.PauseOf(app, time.Now()); pause != nil {
		policy.Value = describePause(app, pause)
	}
	add("Sync Policy:", policy)
	add("Sync Status:", followedBy(syncStatus(app), " with ", revisionsOf(app.Status.Sync.Revision, app.Status.Sync.Revisions)))
	add("Health Status:", followedBy(healthStatus(app), ": ", app.Status.Health.Message))
	if state := app.Status.OperationState; state != nil {
		add("Last Sync:", followedBy(terminal.State(state.Phase), " ", describeOperation(state)))
		if state.Phase != v1alpha1.OperationSucceeded {
			add("", plain(state.Message))
		}
	}
	if app.Operation != nil && !operation.Serves(app.Status.OperationState, app.Operation) {
		add("Next Sync:", terminal.Cyan.Of("asked for by "+actions.Initiator(app.Operation.InitiatedBy)+"; "+awaitingHookd))
	}
	if app.DeletionTimestamp != nil {
		add("Deleting:", terminal.Yellow.Of("began "+terminal.Ago(app.DeletionTimestamp.Time)))
	}
	add("Images:", plain(strings.Join(app.Status.Summary.Images, ", ")))
	return rows
}

func followedBy(text terminal.Text, joint, more string) terminal.Text {
	if more != "" {
		text.Value += joint + more
	}
	return text
}

func describeOperation(state *v1alpha1.OperationState) string {
	text := "for " + strings.TrimSuffix(terminal.Ago(state.StartedAt.Time), " ago")
	if state.FinishedAt != nil {
		text = terminal.Ago(state.FinishedAt.Time)
	}
	if result := state.SyncResult; result != nil {
		text += ", of " + cmp.Or(revisionsOf(result.Revision, result.Revisions), "local files")
	}
	text += ", by " + actions.Initiator(state.Operation.InitiatedBy)
	if operation.IsDryRun(state) {
		text += " (dry run)"
	}
	if state.RetryCount > 0 {
		text += fmt.Sprintf(" (retry %d)", state.RetryCount)
	}
	return text
}

func conditionRows(app *v1alpha1.Application) (rows []terminal.Row) {
	for _, condition := range app.Status.Conditions {
		color := terminal.Yellow
		if status.IsError(condition) {
			color = terminal.Red
		}
		rows = append(rows, terminal.Row{color.Of(string(condition.Type)), plain(condition.Message)})
	}
	return rows
}

func parameterRows(app *v1alpha1.Application) (rows []terminal.Row) {
	for i, source := range appspec.Sources(app) {
		add := func(name string, values ...string) {
			for _, value := range slices.DeleteFunc(slices.Clone(values), func(value string) bool { return value == "" }) {
				rows = append(rows, terminal.Row{plain(cmp.Or(source.Name, strconv.Itoa(i+1))), plain(name), plain(value)})
			}
		}
		if helm := source.Helm; helm != nil {
			add("(values file)", helm.ValueFiles...)
			for _, parameter := range helm.Parameters {
				add(parameter.Name, cmp.Or(parameter.Value, `""`))
			}
		}
		if kustomize := source.Kustomize; kustomize != nil {
			add("(image)", kustomize.Images...)
			add("(name prefix)", kustomize.NamePrefix)
			add("(name suffix)", kustomize.NameSuffix)
			add("(namespace)", kustomize.Namespace)
			for _, replica := range kustomize.Replicas {
				add("(replicas)", replica.Name+"="+replica.Count.String())
			}
		}
	}
	return rows
}

// nextStep names the command that is most likely to help, if any is needed.
func (s session) nextStep(app *v1alpha1.Application) string {
	name := s.Label(app)
	switch pending := actions.PendingDeletions(app); {
	case len(pending) > 0:
		return fmt.Sprintf("Approve the deletion of %s with: %s", status.List(pending), s.Suggest("app approve "+name))
	case app.Status.Sync.Status == "":
		return "hookd has not looked at this application yet. Check that it is running with: " + s.Suggest("doctor")
	case operation.Active(app.Status.OperationState):
		return "Follow the sync with: " + s.Suggest("app wait "+name)
	case actions.PauseOf(app, time.Now()) != nil:
		return "Lift the pause with: " + s.Suggest("app resume "+name)
	case app.Status.Sync.Status == v1alpha1.SyncStatusOutOfSync && describeDeferral(app) == "":
		return "See what a sync would do with: " + s.Suggest("app diff "+name)
	case app.Status.Health.Status == v1alpha1.HealthDegraded && len(app.Status.History) > 1:
		return "Go back to the previous deployment with: " + s.Suggest("app rollback "+name+" --pause")
	}
	return ""
}
