package appcmd

import (
	"context"
	"slices"

	"github.com/spf13/cobra"
	"k8s.io/apimachinery/pkg/types"

	"github.com/hookd/hookd/internal/cli/connect"
	"github.com/hookd/hookd/internal/cli/exit"
	"github.com/hookd/hookd/internal/cli/terminal"
	"github.com/hookd/hookd/internal/cli/workspace"
	"github.com/hookd/hookd/internal/preview"
)

type manifestsFlags struct {
	source sourceFlags
	format terminal.Format
	from   string
}

func manifestsCommand(flags *connect.Flags) *cobra.Command {
	var f manifestsFlags
	cmd := forOneApp(flags, &cobra.Command{
		Use:     "manifests APP",
		Short:   "Print what an application renders, or its live objects",
		Long:    "Print what an application renders, or its live objects. The values of Secrets are hidden. It works while hookd is down.",
		Example: "  hookd app manifests shop --revision v1.4.0\n  hookd app manifests shop --source live -o json",
	}, f.run)
	f.source.register(cmd)
	f.format.Register(cmd)
	cmd.Flags().StringVar(&f.from, "source", "git", "git or live")
	return cmd
}

func (f *manifestsFlags) run(ctx context.Context, s session, name types.NamespacedName) error {
	switch {
	case f.from != "git" && f.from != "live":
		return exit.Usagef("--source is git or live, not %q", f.from)
	case f.from == "live" && slices.ContainsFunc([]string{"revision", "revisions", "local"}, s.Cmd.Flags().Changed):
		return exit.Usagef("--source live shows the cluster, so it takes no revision or local folder")
	}
	app, err := s.App(ctx, name)
	if err != nil {
		return err
	}
	var objects preview.Objects
	err = f.source.preview(ctx, s, app, func(w *workspace.Workspace, options preview.Options) (err error) {
		if f.from == "live" {
			objects, err = preview.Live(ctx, &w.Resolver, app)
		} else {
			objects, err = preview.Manifests(ctx, &w.Resolver, app, options)
		}
		return err
	})
	if err != nil {
		return err
	}
	s.Err.Warn(objects.Warnings...)
	if f.format.String() == "json" {
		return s.Out.Encode(&f.format, objects.Items)
	}
	for _, object := range objects.Items {
		s.Out.Printf("---\n")
		if err := s.Out.Encode(&f.format, object); err != nil {
			return err
		}
	}
	return nil
}
