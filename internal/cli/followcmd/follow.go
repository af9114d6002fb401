// Package followcmd holds the commands that ask a running hookd: wait, pushes, explain and doctor.
package followcmd

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"os"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/apiclient"
	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/timeline"
)

// Commands returns them all.
func Commands() []*cobra.Command {
	return []*cobra.Command{waitCommitCommand(), pushesCommand(), explainCommand(), doctorCommand()}
}

// serverFlags say how to reach hookd, and how to show its answers.
type serverFlags struct {
	kube                  connect.Flags
	server, token, caFile string
	output                terminal.Format
}

func (f *serverFlags) register(cmd *cobra.Command) {
	f.kube.Register(cmd.Flags())
	f.output.Register(cmd)
	cmd.Flags().StringVar(&f.server, "server", "", "hookd's URL, or $HOOKD_SERVER (default: a port-forward to its Pod in the namespace)")
	cmd.Flags().StringVar(&f.token, "token", "", "Kubernetes token, or better $HOOKD_TOKEN (default: the kubeconfig's)")
	cmd.Flags().StringVar(&f.caFile, "server-ca", "", "file of CA certificates to trust for --server, or $HOOKD_SERVER_CA")
}

// serverSession is one run of a command that asks hookd.
type serverSession struct {
	*apiclient.Client
	namespace string
	out, err  *terminal.Printer
}

// run makes a cobra RunE of a function that asks hookd.
func (f *serverFlags) run(run func(ctx context.Context, s *serverSession, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		s, err := f.open(cmd)
		if err == nil {
			defer s.Close()
			err = run(cmd.Context(), s, args)
		}
		if advice := adviseOnServer(err); advice != "" {
			err = exit.Hint(err, "%s", advice)
		}
		if exit.IsUsage(err) {
			return err
		}
		return exit.With(exit.API, err)
	}
}

func (f *serverFlags) open(cmd *cobra.Command) (s *serverSession, err error) {
	config := apiclient.Config{Server: cmp.Or(f.server, os.Getenv("HOOKD_SERVER")), Token: cmp.Or(f.token, os.Getenv("HOOKD_TOKEN"))}
	if file := cmp.Or(f.caFile, os.Getenv("HOOKD_SERVER_CA")); file != "" {
		if config.CA, err = os.ReadFile(file); err != nil {
			return nil, fmt.Errorf("--server-ca: %w", err)
		}
	}
	// CI that has a URL and a token needs no kubeconfig.
	if config.Cluster, config.Namespace, err = f.kube.Load(); err != nil && (config.Server == "" || config.Token == "") {
		return nil, exit.Hint(err, "Or set both HOOKD_SERVER and HOOKD_TOKEN.")
	}
	client, err := apiclient.New(config)
	if err != nil {
		return nil, err
	}
	return &serverSession{
		Client: client, namespace: cmp.Or(config.Namespace, cmd.Flag("namespace").Value.String()),
		out: terminal.NewPrinter(cmd.OutOrStdout()), err: terminal.NewPrinter(cmd.ErrOrStderr()),
	}, nil
}

func adviseOnServer(err error) string {
	refusal, refused := errors.AsType[*apiclient.Error](err)
	switch {
	case errors.Is(err, apiclient.ErrNoToken):
		return "Use the token of a ServiceAccount that may read Applications: export HOOKD_TOKEN=$(kubectl create token NAME)"
	case errors.Is(err, apiclient.ErrNoPod):
		return "Pass the --namespace that hookd runs in, or its URL as --server."
	case errors.Is(err, apiclient.ErrNotRunning):
		return "Find out why with kubectl describe pod, in hookd's namespace."
	case apierrors.IsForbidden(err):
		return "A port-forward needs to list pods and to create pods/portforward. Or pass hookd's URL as --server."
	case refused && refusal.Status == http.StatusUnauthorized:
		return "The token must be one that hookd's own cluster accepts. Log in again, or check --context and HOOKD_TOKEN."
	case refused && refusal.Status == http.StatusForbidden:
		return "You need to be allowed to get and list Applications."
	}
	return ""
}

// readAppName reads NAME or NAMESPACE/NAME.
func (s *serverSession) readAppName(argument string) (namespace, name string, err error) {
	full := connect.ParseName(argument, s.namespace)
	if full.Namespace == "" || full.Name == "" {
		return "", "", exit.Usagef("name the application as NAMESPACE/NAME, or pass --namespace")
	}
	return full.Namespace, full.Name, nil
}

func (s *serverSession) label(ref timeline.Ref) string {
	label := ref.Name
	if ref.Namespace != s.namespace {
		label = ref.Namespace + "/" + label
	}
	if ref.Kind == v1alpha1.ApplicationSetKind {
		label += " (set)"
	}
	return label
}

// verdictText colours a state, an outcome or a result.
func verdictText[S ~string](word S) terminal.Text {
	color := terminal.Cyan
	switch word {
	case "live", "done", "synced", "ok":
		color = terminal.Green
	case "failed", "refused":
		color = terminal.Red
	case "unmatched", "left", "held", "unknown", "warning":
		color = terminal.Yellow
	case "skipped", "ignored", "unaffected", "folded":
		color = terminal.Dim
	}
	return color.Of(string(word))
}
