package appcmd

import (
	"cmp"
	"context"
	"sync"
	"time"

	"github.com/spf13/cobra"
	apierrors "k8s.io/apimachinery/pkg/api/errors"

	"github.com/hookd/hookd/api/v1alpha1"
	"github.com/hookd/hookd/internal/appspec"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/workspace"
	"github.com/hookd/hookd/internal/preview"
)

// sourceFlags name something other than the app's own source to render.
type sourceFlags struct {
	revisions   revisionFlags
	local       workspace.Local
	allowedExec []string
}

func (f *sourceFlags) register(cmd *cobra.Command) {
	f.revisions.register(cmd.Flags())
	cmd.Flags().StringVar(&f.local.Dir, "local", "", "render this folder, uncommitted changes included, in place of the source")
	cmd.Flags().StringVar(&f.local.Root, "local-repo-root", "", "top of the repository for --local (default: that of the clone it is in)")
	cmd.Flags().StringSliceVar(&f.allowedExec, "allow-exec", nil, "credential plugins that a cluster Secret may run on this machine")
	cmd.MarkFlagsMutuallyExclusive("local", "revision", "revisions")
	_ = cmd.MarkFlagDirname("local") // the flag exists
	cmd.PreRunE = func(*cobra.Command, []string) error {
		if f.local.Dir == "" && (f.local.Root != "" || cmd.Flags().Changed("local")) {
			// An empty variable in a script must not turn a sync of local files into one of git.
			return exit.Usagef("give a folder with --local")
		}
		if cmd.Flags().Changed("revision") && f.revisions.revision == "" {
			return exit.Usagef("--revision is empty")
		}
		return nil
	}
}

func (f *sourceFlags) workspaceFor(s session, app *v1alpha1.Application) workspace.Config {
	return workspace.Config{
		Connection: s.Connection, ControlNamespace: cmp.Or(app.Status.ControllerNamespace, s.Namespace), AllowedExec: f.allowedExec,
		RepoURLs: appspec.RepoURLs(app),
	}
}

// inWorkspace runs the server's own code for an app on this machine.
func (f *sourceFlags) inWorkspace(ctx context.Context, s session, app *v1alpha1.Application, do func(*workspace.Workspace) error) error {
	stopProgress := sync.OnceFunc(s.spin(s.Label(app) + ": fetching and rendering"))
	defer stopProgress()
	w, err := workspace.Open(ctx, f.workspaceFor(s, app))
	if err != nil {
		return err
	}
	defer w.Close()
	err = do(w)
	stopProgress()
	s.Err.Warn(w.Warnings...)
	return w.Explain(err)
}

// spin shows that something is going on, on a terminal only.
func (s session) spin(headline string) (stop func()) {
	progress := s.Err.Progress()
	if s.Err.Width() > 0 {
		progress.Update(headline)
	}
	return progress.Stop
}

// renderLocal returns the manifests of --local, or nil without that flag.
func (f *sourceFlags) renderLocal(ctx context.Context, s session, app *v1alpha1.Application) (manifests []string, err error) {
	if f.local.Dir == "" {
		return nil, nil
	}
	err = f.inWorkspace(ctx, s, app, func(w *workspace.Workspace) (err error) {
		manifests, err = w.RenderLocal(ctx, app, f.local)
		return err
	})
	return manifests, err
}

// preview calls do with the options that the flags stand for.
func (f *sourceFlags) preview(ctx context.Context, s session, app *v1alpha1.Application, do func(*workspace.Workspace, preview.Options) error) error {
	revisions, err := f.revisions.of(app)
	if err != nil {
		return err
	}
	options := preview.Options{Revisions: revisions, NotBefore: time.Now(), Apps: func(ctx context.Context) ([]*v1alpha1.Application, error) {
		apps, err := s.Apps(ctx, "", "")
		if apierrors.IsForbidden(err) {
			apps, err = s.Apps(ctx, app.Namespace, "")
		}
		if apierrors.IsForbidden(err) {
			return nil, nil
		}
		return apps, err
	}}
	return f.inWorkspace(ctx, s, app, func(w *workspace.Workspace) (err error) {
		if f.local.Dir != "" {
			if options.Manifests, err = w.RenderLocal(ctx, app, f.local); err != nil {
				return err
			}
		}
		return do(w, options)
	})
}
